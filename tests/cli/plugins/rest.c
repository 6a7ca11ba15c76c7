/* Calls what the examples do not. Each pass changes the program's output in a way of its own. */
#include <assert.h>
#include <string.h>

#include "phiscope.h"

#define IS(text, wanted) assert(strcmp(text, wanted) == 0)

/* Erases @reset and its call, so `scale` stays 0. */
static void on_module(const Phi *phi, PhiValue module) {
    PhiValue reset = phi_symbol(phi, "reset"), main = phi_symbol(phi, "main"), entry = phi_first(phi, main);
    assert(phi_parent(phi, reset) == module && !phi_symbol(phi, "absent") && !phi_dominator(phi, entry));
    assert(phi_take(phi, phi_walk(phi, main, "reverse-postorder")) == entry && !phi_previous(phi, entry));
    assert(phi_dominator(phi, phi_next(phi, entry)) == entry && phi_size_of(phi, "{ i8, [3 x double] }") == 32);
    assert(phi_count(phi, phi_next(phi, entry), "predecessors") == 2 && phi_count(phi, reset, "arguments") == 1);
    IS(phi_get(phi, phi_symbol(phi, "table"), "element"), "[4 x i32]");
    IS(phi_get(phi, reset, "signature"), "void (ptr)");
    assert(phi_is(phi, phi_constant(phi, "ptr", "poison"), "undef") && phi_is(phi, reset, "noinline"));
    phi_rewrite(phi, reset, "{} goes", PHI_LIST(reset));
    PHI_EACH(phi, call, reset, "users")
        phi_erase(phi, call);
    phi_erase(phi, reset);
    assert(phi_is(phi, reset, "erased") && !phi_symbol(phi, "reset"));
}

/* @twice prints a `!` before it returns. */
static void on_dag(const Phi *phi, PhiValue function) {
    if (strcmp(phi_name(phi, function), "twice"))
        return;
    PhiValue end = phi_last(phi, phi_last(phi, function));
    PhiValue mark = phi_with_role(phi, phi_integer(phi, "i32", '!'), "r0");
    phi_rewrite(phi, end, "it is announced", PHI_EMPTY);
    PhiValue putch = phi_declare(phi, "putch", "void (i32)");
    PhiValue call = phi_create(phi, PHI_BEFORE(end), "dag.call", "void", PHI_LIST(putch, mark));
    phi_add_operand(phi, end, phi_chain(phi, call));
    assert(phi_node_of(phi, phi_operand(phi, end, 1)) == call && phi_count(phi, phi_chain(phi, call), "users") == 1);
    IS(phi_role(phi, end, 0), "r0");
}

/* @twice shifts by 2 and adds 1, under a condition that holds. */
static void on_machine_code(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, shift, function, "instructions") {
        if (strcmp(phi_name(phi, function), "twice") || !phi_is(phi, shift, "LSL"))
            continue;
        phi_rewrite(phi, shift, "{} takes the long way", PHI_LIST(shift));
        PhiValue ip = phi_physical(phi, "ip"), flags = phi_physical(phi, "cpsr"), one = phi_integer(phi, "i32", 1);
        PhiValue source = phi_operand(phi, shift, 0), target = phi_operand(phi, shift, 2);
        PhiValue to_flags = phi_with_role(phi, flags, "implicit-write"), to_ip = phi_with_role(phi, ip, "write");
        PhiValue test = phi_create(phi, PHI_BEFORE(shift), "CMP", NULL, PHI_LIST(ip, one, to_flags));
        phi_move(phi, PHI_BEFORE(test), phi_create(phi, PHI_AFTER(test), "MOV32", NULL, PHI_LIST(to_ip, one)));
        PhiValue to_target = phi_with_role(phi, target, "write");
        PhiValue sum = phi_create(phi, PHI_BEFORE(shift), "ADD", NULL, PHI_LIST(ip, source, to_target));
        phi_set(phi, sum, "shift", "lsl #2");
        phi_set(phi, sum, "condition", "eq");
        phi_add_operand(phi, sum, phi_with_role(phi, flags, "implicit-read"));
        phi_add_operand(phi, sum, phi_with_role(phi, target, "implicit-read"));
        IS(phi_role(phi, sum, 4), "write");
        phi_replace(phi, shift, sum);
    }
}

PHI_PLUGIN(phi) {
    phi_add_pass(phi, "on-module", "ir module", "", on_module);
    phi_add_pass(phi, "on-dag", "dag local", "", on_dag);
    phi_add_pass(phi, "on-machine-code", "machine local", "", on_machine_code);
}
