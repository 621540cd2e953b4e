/* Each program has an address of its own, so that a debugger never takes one for another. */

SECTIONS {
    . = DEFINED(POME_ADDRESS) ? POME_ADDRESS : 2M;
    .text : { *(.text .text.*) }

    . = ALIGN(4K);
    .rodata : { *(.rodata .rodata.*) }

    . = ALIGN(4K);
    .data : { *(.data .data.*) }
    .got : { *(.got) }
    .bss : { *(.bss .bss.*) }

    /* For mkimage. It is not loaded. */
    .pome.protocols 0 (INFO) : { KEEP(*(.pome.protocols)) }
}
