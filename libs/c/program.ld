/* As libs/rt/program.ld, with the lists of constructors and destructors. */

ENTRY(_start)

PHDRS {
    text PT_LOAD FLAGS(5);
    rodata PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = POME_C_ADDRESS;
    .text : { *(.text .text.*) } :text

    . = ALIGN(4K);
    .rodata : { *(.rodata .rodata.*) } :rodata

    . = ALIGN(4K);
    .data : { *(.data .data.*) } :data
    .init_array : ALIGN(8) {
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
        __init_array_end = .;
    }
    .fini_array : ALIGN(8) {
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))
        __fini_array_end = .;
    }
    .got : { *(.got .got.*) }
    .bss : { *(.bss .bss.*) *(COMMON) }

    /* For mkimage. It is not loaded. */
    .pome.protocols 0 (INFO) : { KEEP(*(.pome.protocols)) }

    /* The C++ ABI tells shared libraries apart by this address. */
    PROVIDE_HIDDEN(__dso_handle = __init_array_start);

    /DISCARD/ : { *(.eh_frame .note.* .llvmbc .llvmcmd) }
}
