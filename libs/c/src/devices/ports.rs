//! I/O ports. The CPU ends a program that touches one which its table does not grant.

macro_rules! export_port {
    ($in:ident, $out:ident, $register:literal) => {
        assembly!(
            stringify!($in),
            [
                "mov edx, edi; xor eax, eax",
                concat!("in ", $register, ", dx; ret")
            ]
        );
        assembly!(
            stringify!($out),
            [
                "mov edx, edi; mov eax, esi",
                concat!("out dx, ", $register, "; ret")
            ]
        );
    };
}

export_port!(pome_in8, pome_out8, "al");
export_port!(pome_in16, pome_out16, "ax");
export_port!(pome_in32, pome_out32, "eax");
