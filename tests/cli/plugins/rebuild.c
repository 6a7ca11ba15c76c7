/* Makes every instruction again from what the interface says of it, so the program must come out the same. */
#include <stdio.h>
#include <string.h>

#include "phiscope.h"

static PhiValue like(const Phi *phi, PhiValue node) {
    static const char *const flags[] = {"nsw", "nuw", "exact", "inbounds", "volatile"};
    char op[200];
    PhiValue operands[64];
    int count = phi_count(phi, node, "operands"), is_call = phi_is(phi, node, "call");
    int has_element = phi_is(phi, node, "alloca") || phi_is(phi, node, "getelementptr");
    if (count > 64 || phi_is(phi, node, "pre-indexed") || phi_is(phi, node, "post-indexed") ||
        (phi_is(phi, node, "copy") && phi_is(phi, node, "predicated")) ||
        (is_call && (*phi_get(phi, node, "align") || strstr(phi_text(phi, node), "byval"))))
        return phi_clone(phi, PHI_BEFORE(node), node);
    snprintf(op, sizeof op, "%s %s %s %s %s", phi_op(phi, node), phi_get(phi, node, "predicate"),
             is_call ? "" : phi_get(phi, node, "intrinsic"), phi_get(phi, node, "condition"),
             phi_get(phi, node, "shift"));
    for (int i = 0; i < 5; i++)
        if (phi_is(phi, node, flags[i]))
            strcat(strcat(op, " "), flags[i]);
    for (int i = 0; i < count; i++)
        operands[i] = phi_with_role(phi, phi_operand(phi, node, i), phi_role(phi, node, i));
    const char *type = has_element ? phi_get(phi, node, "element") : phi_type(phi, node);
    PhiValue twin = phi_create(phi, PHI_BEFORE(node), op, type, operands, count);
    if (*phi_get(phi, node, "align"))
        phi_set(phi, twin, "align", phi_get(phi, node, "align"));
    return twin;
}

static void rebuild(const Phi *phi, PhiValue function) {
    PHI_EACH(phi, node, function, "instructions") {
        phi_rewrite(phi, node, "{} is made again", PHI_LIST(node));
        if (!phi_is(phi, node, "phi")) {
            phi_replace(phi, node, like(phi, node));
            continue;
        }
        PhiValue twin = like(phi, node);
        phi_replace_uses(phi, node, twin);
        for (int i = 0; i < phi_count(phi, twin, "operands"); i++)
            if (phi_operand(phi, twin, i) == node)
                phi_set_operand(phi, twin, i, twin);
        phi_erase(phi, node);
    }
}

PHI_PLUGIN(phi) {
    phi_add_pass(phi, "rebuild-ir", "ir", "", rebuild);
    phi_add_pass(phi, "rebuild-dag", "dag", "", rebuild);
    phi_add_pass(phi, "rebuild-machine", "machine", "", rebuild);
    phi_run_at(phi, "rebuild-ir", "early-as-possible");
    phi_run_at(phi, "rebuild-ir", "optimizer-last");
    phi_run_at(phi, "rebuild-dag", "pre-legalize");
    phi_run_at(phi, "rebuild-machine", "pre-regalloc");
    phi_run_at(phi, "rebuild-machine", "post-regalloc");
    phi_run_at(phi, "rebuild-machine", "pre-emit");
}
