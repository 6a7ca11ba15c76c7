/* A first pass: x * 8 becomes x << 3.
 *
 *     cc -g -shared -fPIC shift.c -o shift.so
 *     phiscope prog.sy --load-pass-plugin shift.so */
#include "phiscope.h"

static void mul_to_shift(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, node, function, "instructions") {
        if (!phi_is(phi, node, "mul") || !phi_is(phi, phi_operand(phi, node, 1), "integer"))
            continue;
        PhiValue x = phi_operand(phi, node, 0), factor = phi_operand(phi, node, 1);
        int64_t value = phi_int_value(phi, factor);
        if (value <= 0 || (value & (value - 1)) != 0) {
            phi_note(phi, node, "{} is no power of two", PHI_LIST(factor));
            continue;
        }
        PhiValue count = phi_integer(phi, phi_type(phi, node), __builtin_ctzll(value));
        phi_rewrite(phi, node, "to multiply by {} is to shift left by {}", PHI_LIST(factor, count));
        phi_replace(phi, node, phi_create(phi, PHI_BEFORE(node), "shl", NULL, PHI_LIST(x, count)));
    }
}

PHI_PLUGIN(phi) {
    phi_add_pass(phi, "mul-to-shift", "ir local", "Turn a product with a power of two into a shift", mul_to_shift);
    phi_run_at(phi, "mul-to-shift", "early-as-possible");
}
