# From Multiboot's 32-bit protected mode to Rust in the higher half.
#
# The loader starts the kernel with paging off. 64-bit "long mode" needs paging, so this file has
# fixed page tables of its own, turns both on, and calls `start` in `boot.rs`. The kernel is linked
# for the top of the address space but loaded at 1 MiB, so until then BASE comes off every symbol.

.set BASE, {KERNEL_BASE}
.set MULTIBOOT_MAGIC, 0x1badb002
.set MULTIBOOT_FLAGS, 1 << 1 | 1 << 16  # give a memory map; load by the addresses below
.set PRESENT_WRITABLE, 0x3
.set HUGE, 0x80                         # the entry maps 2 MiB, and not another table
.set CPUID_EXTENDED_FEATURES, 0x80000001
.set HAS_LONG_MODE_AND_NX, 1 << 29 | 1 << 20
.set CR0_PAGING, 1 << 31
.set CR4_PAE, 1 << 5
.set MSR_EFER, 0xc0000080
.set EFER_LONG_MODE_AND_NX, 1 << 8 | 1 << 11
.set CODE_SELECTOR, 8
.set CODE64_DESCRIPTOR, 0x00af9b000000ffff

.section .text.boot, "ax"
.code32

multiboot_header:
    .long MULTIBOOT_MAGIC, MULTIBOOT_FLAGS, -(MULTIBOOT_MAGIC + MULTIBOOT_FLAGS)
    .long multiboot_header - BASE       # this header,
    .long multiboot_header - BASE       # which is also the start of the file
    .long 0, 0                          # its end, which mkimage fills in; no bss
    .long boot - BASE

.global boot
boot:
    cld
    movl %ebx, %edi                     # the Multiboot information, for Rust
    movl $CPUID_EXTENDED_FEATURES, %eax
    cpuid
    notl %edx
    testl $HAS_LONG_MODE_AND_NX, %edx
    jnz unsupported_cpu

    movl $CR4_PAE, %eax
    movl %eax, %cr4
    movl $(boot_pml4 - BASE), %eax
    movl %eax, %cr3
    movl $MSR_EFER, %ecx
    rdmsr
    orl $EFER_LONG_MODE_AND_NX, %eax
    wrmsr
    movl %cr0, %eax
    orl $CR0_PAGING, %eax
    movl %eax, %cr0
    lgdt boot_gdt_pointer - BASE
    ljmp $CODE_SELECTOR, $(long_mode - BASE)

unsupported_cpu:
    movl $(unsupported_cpu_text - BASE), %esi
    movl $0xb8000, %edi                 # the screen
    movw $0x3f8, %dx                    # and COM1
    movb $0x4f, %ah                     # white on red
1:  lodsb
    outb %al, %dx
    cmpb $'\n', %al
    je 2f
    stosw
    jmp 1b
2:  hlt
    jmp 2b

.code64
long_mode:
    movl %edi, %edi                     # the upper half is undefined after the switch
    movq $KERNEL_STACK_TOP, %rsp
    xorl %ebp, %ebp
    movq ${start}, %rax
    callq *%rax

.section .rodata
unsupported_cpu_text:
    .ascii "Pome needs a 64-bit CPU with no-execute pages.\n"
boot_gdt:
    .quad 0, CODE64_DESCRIPTOR
boot_gdt_pointer:
    .word 15
    .long boot_gdt - BASE

# The first 4 GiB appear at zero and in the direct map, and the first GiB also at BASE.
.section .data
.balign 4096
boot_pml4:
    .quad PHYSICAL_WINDOW_TABLE - BASE + PRESENT_WRITABLE
    .fill 255, 8, 0
    .quad PHYSICAL_WINDOW_TABLE - BASE + PRESENT_WRITABLE
    .fill 254, 8, 0
    .quad boot_kernel_table - BASE + PRESENT_WRITABLE
boot_kernel_table:
    .fill 510, 8, 0
    .quad huge_pages - BASE + PRESENT_WRITABLE, 0
.global PHYSICAL_WINDOW_TABLE
PHYSICAL_WINDOW_TABLE:
    .irp gibibyte, 0, 1, 2, 3
    .quad huge_pages - BASE + \gibibyte * 4096 + PRESENT_WRITABLE
    .endr
    .fill 508, 8, 0
huge_pages:
    .set address, 0
    .rept 2048
    .quad address + HUGE + PRESENT_WRITABLE
    .set address, address + 0x200000
    .endr
