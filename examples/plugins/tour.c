/* Four passes on IR, to copy from. None runs unless it is named:
 *
 *     cc -g -shared -fPIC tour.c -o tour.so
 *     phiscope prog.sy --load-pass-plugin tour.so --passes 'mem2reg,my-cse,my-dce,trace-calls<depth>' */
#include <string.h>

#include "phiscope.h"

/* Use lists: erases an instruction that nothing needs, and then looks again at what it used. */
static void erase_if_dead(const Phi *phi, PhiValue node) {
    if (!phi_is(phi, node, "instruction") || phi_is(phi, node, "effect") || phi_count(phi, node, "users") > 0)
        return;
    PhiValue operands = phi_walk(phi, node, "operands"), operand;
    phi_rewrite(phi, node, "nothing uses {}", PHI_LIST(node));
    phi_erase(phi, node);
    while ((operand = phi_take(phi, operands)) != 0)
        erase_if_dead(phi, operand);
}

static void dce(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, node, function, "instructions")
        erase_if_dead(phi, node);
}

/* Dominance: a sum is replaced by an equal one that is always computed before it. */
static void cse(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, sum, function, "instructions") {
        if (!phi_is(phi, sum, "add") || phi_is(phi, phi_operand(phi, sum, 0), "constant"))
            continue;
        PhiValue left = phi_operand(phi, sum, 0), right = phi_operand(phi, sum, 1);
        PHI_EACH(phi, other, left, "users") {
            if (other == sum || !phi_is(phi, other, "add") || phi_operand(phi, other, 0) != left ||
                phi_operand(phi, other, 1) != right || !phi_dominates(phi, other, sum))
                continue;
            phi_rewrite(phi, sum, "{} has the same operands as {}, and dominates it", PHI_LIST(other, sum));
            phi_set(phi, other, "nsw", "no");
            phi_set(phi, other, "nuw", "no");
            phi_replace(phi, sum, other);
            break;
        }
    }
}

/* The CFG and phis: each edge that leaves a branch gets a block of its own. */
static void split_edges(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, block, function, "blocks") {
        PhiValue branch = phi_last(phi, block);
        if (!phi_is(phi, branch, "br") || phi_count(phi, block, "successors") < 2)
            continue;
        for (int index = 1; index <= 2; index++) {
            PhiValue target = phi_operand(phi, branch, index);
            phi_rewrite(phi, branch, "the edge from {} to {} gets a block", PHI_LIST(block, target));
            PhiValue middle = phi_add_block(phi, PHI_AFTER(block), "edge");
            phi_create(phi, PHI_END_OF(middle), "br", NULL, PHI_LIST(target));
            phi_set_operand(phi, branch, index, middle);
            PHI_EACH(phi, merge, target, "phis") {
                phi_add_incoming(phi, merge, phi_incoming(phi, merge, block), middle);
                phi_remove_incoming(phi, merge, block);
            }
        }
    }
}

/* The module, and options: prints the callee's name before each call of a function that is defined here. */
static void trace_calls(const Phi *phi, PhiValue module) {
    int shows_depth = strcmp(phi_option(phi, "depth"), "yes") == 0;
    PHI_EACH(phi, function, module, "functions") {
        PHI_EACH(phi, call, function, "instructions") {
            if (!phi_is(phi, call, "call") || !phi_is(phi, phi_operand(phi, call, 0), "defined"))
                continue;
            PhiValue callee = phi_operand(phi, call, 0);
            PhiValue depth = phi_integer(phi, "i32", phi_loop_depth(phi, phi_parent(phi, call)));
            phi_rewrite(phi, call, "each call of {} is reported", PHI_LIST(callee));
            PhiValue print = phi_declare(phi, "printf", "i32 (ptr, ...)");
            PhiValue format = phi_add_global(phi, "format", phi_string(phi, shows_depth ? "%s in %d loops\n" : "%s\n"));
            PhiValue name = phi_add_global(phi, "callee", phi_string(phi, phi_name(phi, callee)));
            phi_create(phi, PHI_BEFORE(call), "call", NULL, PHI_LIST(print, format, name, depth));
        }
    }
}

PHI_PLUGIN(phi) {
    phi_add_pass(phi, "my-dce", "ir local", "Erase instructions that nothing needs", dce);
    phi_add_pass(phi, "my-cse", "ir local", "Share sums that are computed twice", cse);
    phi_add_pass(phi, "split-edges", "ir local", "Put a block on each edge that leaves a branch", split_edges);
    phi_add_pass(phi, "trace-calls", "ir module", "Make the program print each call", trace_calls);
    phi_add_option(phi, "trace-calls", "depth", "no", "Also print how many loops the call is in");
}
