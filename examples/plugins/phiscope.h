/* phiscope's plugin interface, for C99 and C++11. `phiscope plugin-header` prints this file.
 *
 * A plugin links against nothing. It is handed a table of functions, `phi`, and calls each through a macro that adds
 * the file and line: the member `operand` is called as `phi_operand(phi, node, 0)`.
 *
 * A wrong call does not return. phiscope ends the record there, and says which call it was.
 * Strings are UTF-8. Those that phiscope gives, and all values but nodes, last until the pass returns.
 *
 * Licence: MIT OR Apache-2.0. */
#ifndef PHISCOPE_H
#define PHISCOPE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <initializer_list>
extern "C" {
#endif

#define PHI_ABI_VERSION 1

/* A node, a constant, a later result or a chain. Equal values compare equal, and 0 is none. A node's is its id, as in
 * #112: instructions, blocks, functions, arguments, globals, variables and frame slots are all nodes. */
typedef uint64_t PhiValue;

/* The parent of functions and globals. */
#define PHI_MODULE (~(PhiValue)0)

typedef struct Phi Phi;

/* A pass. Its subject is a function that has a body, or PHI_MODULE. */
typedef void (*PhiRun)(const Phi *phi, PhiValue subject);

#define PHI_AT const char *file, int line

/* Later versions only add members at the end. */
struct Phi {
    /* Of this table in the phiscope that is running. */
    size_t size;

    /* ---- Registering, in PHI_PLUGIN ---- */

    /* `kind` is "ir", "dag" or "machine", and then perhaps these words:
     *   module  it runs once on the whole module, and not on each function; for "ir" only
     *   local   the program is right after each rewrite, so that `bisect` can name the one that is not */
    void (*add_pass)(PHI_AT, const char *name, const char *kind, const char *summary, PhiRun run);
    /* Runs the pass at an extension point, such as "peephole". `phiscope passes` lists them. */
    void (*run_at)(PHI_AT, const char *pass, const char *point);
    /* Lets the user write `pass<key=value>`. If `fallback` is a whole number, the value must be one. If it is "yes" or
     * "no", the user writes `pass<key>` or `pass<no-key>`. */
    void (*add_option)(PHI_AT, const char *pass, const char *key, const char *fallback, const char *summary);

    /* ---- The running pass ---- */

    /* The value of one of its options. */
    const char *(*option)(PHI_AT, const char *key);
    /* Ends the record, or the registering, with this message. It does not return. */
    void (*fail)(PHI_AT, const char *message);

    /* ---- Walking. PHI_EACH uses the first two ---- */

    /* Copies a list, so that it is safe to edit while walking it. The lists are:
     *   of PHI_MODULE       functions, globals
     *   of a function       arguments, blocks, reverse-postorder (the blocks that can be reached), variables,
     *                       instructions
     *   of a block          instructions, phis, predecessors, successors (a block for each edge)
     *   of an instruction   operands
     *   of a global         operands (its initialiser, if it is defined here)
     *   of any node         users (an instruction for each use); also of a later result, or a chain */
    PhiValue (*walk)(PHI_AT, PhiValue owner, const char *list);
    /* The next member that has not been erased meanwhile, or 0. */
    PhiValue (*take)(PHI_AT, PhiValue walk);
    /* The length of one of those lists. */
    int (*count)(PHI_AT, PhiValue owner, const char *list);
    /* A block's first or last instruction, or a function's first or last block; 0 if it has none. */
    PhiValue (*first)(PHI_AT, PhiValue owner);
    PhiValue (*last)(PHI_AT, PhiValue owner);
    /* The neighbour in its block, function or module, or 0. */
    PhiValue (*next)(PHI_AT, PhiValue node);
    PhiValue (*previous)(PHI_AT, PhiValue node);
    /* An instruction's block, a block's function, or PHI_MODULE. */
    PhiValue (*parent)(PHI_AT, PhiValue node);
    /* The function or global that has this name, without its @, or 0. */
    PhiValue (*symbol)(PHI_AT, const char *name);

    /* ---- Reading ---- */

    /* As the screen shows it: "mul", "dag.call", "ADD". What is no instruction is "function", "global", "argument",
     * "block", "variable", "slot", "constant", "result" or "chain". */
    const char *(*op)(PHI_AT, PhiValue value);
    /* Whether `word` is its op, or one of its flags (see `set`), or holds of it:
     *   instruction, terminator, commutative, cast, reads-memory, writes-memory
     *   effect            it matters even if nothing uses its result
     *   integer, real     it is a constant that `int_value`, or `real_value`, can read
     *   undef             it is undef or poison
     *   defined           it is a function with a body, or a global with an initialiser
     *   erased            it is a node that has been erased. Only this call, `text` and a reason may name one
     *   predicated, pre-indexed, post-indexed    of ARM instructions */
    int (*is)(PHI_AT, PhiValue value, const char *word);
    /* As LLVM writes it: "i32", "ptr", "[4 x float]", "void". A node with two results has a type like "i32, i32". */
    const char *(*type)(PHI_AT, PhiValue value);
    /* Without its % or @; "" if it has none. */
    const char *(*name)(PHI_AT, PhiValue value);
    /* The line that the screen shows for it, to print while debugging. */
    const char *(*text)(PHI_AT, PhiValue value);
    /* One more fact, or "" if the node has no such:
     *   predicate   of icmp and fcmp: "slt", "oeq"
     *   element     the type that an alloca or global holds, or that a getelementptr steps over
     *   signature   of a function or call: "i32 (ptr, ...)"
     *   intrinsic   that a call or dag.intrinsic stands for: "smax"
     *   align       in bytes: "4"
     *   register    of a variable or argument: "r4", "s0", "cpsr"
     *   condition   of an ARM instruction: "gt"
     *   shift       of its last operand: "lsl #3", or "lsl" if one more operand gives the amount */
    const char *(*get)(PHI_AT, PhiValue node, const char *key);
    /* Counted from 0, in the order that the screen shows. A call starts with its callee, and an ARM branch with its
     * flags. A phi has a value and a block for each edge. Chains, implicit registers and writes come last. */
    PhiValue (*operand)(PHI_AT, PhiValue node, int index);
    /* "read", "write", "implicit-read", "implicit-write" or "chain"; or, before regalloc, the register that the calling
     * convention wants it in. */
    const char *(*role)(PHI_AT, PhiValue node, int index);
    /* What a phi takes from `block`, or 0. */
    PhiValue (*incoming)(PHI_AT, PhiValue phi_node, PhiValue block);
    /* An integer constant, read as signed: `i1 true` is -1. */
    int64_t (*int_value)(PHI_AT, PhiValue constant);
    double (*real_value)(PHI_AT, PhiValue constant);
    /* In bytes. */
    int64_t (*size_of)(PHI_AT, const char *type);
    /* Of two blocks or instructions in one function. Each dominates itself. */
    int (*dominates)(PHI_AT, PhiValue above, PhiValue below);
    /* A block's immediate dominator; 0 for the entry, or for one that cannot be reached. */
    PhiValue (*dominator)(PHI_AT, PhiValue block);
    /* How many loops a block is in. */
    int (*loop_depth)(PHI_AT, PhiValue block);

    /* ---- Values that are no nodes, so that making one is no edit ---- */

    PhiValue (*integer)(PHI_AT, const char *type, int64_t value);
    PhiValue (*real)(PHI_AT, const char *type, double value);
    /* `which` is "zero", "undef" or "poison". */
    PhiValue (*constant)(PHI_AT, const char *type, const char *which);
    /* An array of i8 that ends in a 0, for `add_global`. */
    PhiValue (*string)(PHI_AT, const char *text);
    /* One of a node's results. Result 0 is the node itself. */
    PhiValue (*result)(PHI_AT, PhiValue node, int index);
    /* In the DAG, an operand that makes its user wait for the effect of `node`. */
    PhiValue (*chain)(PHI_AT, PhiValue node);
    /* The node that a result or chain belongs to. A node is its own, and a constant has 0. */
    PhiValue (*node_of)(PHI_AT, PhiValue value);
    /* An operand with one of the roles that `role` gives, for `create`, `add_operand` or `set_operand`. */
    PhiValue (*with_role)(PHI_AT, PhiValue value, const char *role);

    /* ---- Saying why ---- */

    /* Begins a rewrite: one decision, which all edits belong to until the next begins. New nodes descend from `origin`
     * and take its place in the source. Each {} in `reason` names one of the values of a PHI_LIST. */
    void (*rewrite)(PHI_AT, PhiValue origin, const char *reason, const PhiValue *values, size_t count);
    /* Records why the pass leaves `node` alone, for `why` to show. It needs no rewrite. */
    void (*note)(PHI_AT, PhiValue node, const char *reason, const PhiValue *values, size_t count);

    /* ---- Editing, within a rewrite. A place is PHI_BEFORE(node), PHI_AFTER, PHI_START_OF(block) or PHI_END_OF ---- */

    /* An instruction. `op` may begin with a name, and end in flags, a predicate, an intrinsic, a condition or a shift:
     * "shl", "%sum = add nsw", "icmp slt", "dag.intrinsic smax", "MOVIF gt", "ADD lsl #3".
     * `type` is that of the result, or NULL where the operands tell; for alloca and getelementptr it is the element. */
    PhiValue (*create)(PHI_AT, int place, PhiValue at, const char *op, const char *type, const PhiValue *operands,
                       size_t count);
    /* An instruction just like `node`, with the same operands. */
    PhiValue (*clone)(PHI_AT, int place, PhiValue at, PhiValue node);
    /* An empty block, beside a block or at one end of a function. A name that is taken gets a number. */
    PhiValue (*add_block)(PHI_AT, int place, PhiValue at, const char *name);
    /* The function of this name, which is declared if the module has none: "putint", "void (i32)". */
    PhiValue (*declare)(PHI_AT, const char *name, const char *signature);
    /* A new internal global that starts as this constant. */
    PhiValue (*add_global)(PHI_AT, const char *name, PhiValue initialiser);
    /* After regalloc, the variable that stands for a register itself, such as "ip" or "cpsr". */
    PhiValue (*physical)(PHI_AT, const char *name);
    /* Makes the users of `old`, other than `heir` itself, use `heir`. */
    void (*replace_uses)(PHI_AT, PhiValue old, PhiValue heir);
    /* The same for all the results and the chain of `old`, which is then erased. */
    void (*replace)(PHI_AT, PhiValue old, PhiValue heir);
    /* An instruction, or a block with all in it; in a module pass, also a function or global that is defined here. */
    void (*erase)(PHI_AT, PhiValue node);
    /* An instruction or a block, within its function. */
    void (*move)(PHI_AT, int place, PhiValue at, PhiValue node);
    /* The operand keeps its role, unless `value` comes from `with_role`. */
    void (*set_operand)(PHI_AT, PhiValue node, int index, PhiValue value);
    void (*add_operand)(PHI_AT, PhiValue node, PhiValue value);
    /* Those after it move up. */
    void (*remove_operand)(PHI_AT, PhiValue node, int index);
    /* Gives a phi its value for one more edge, or takes that of one edge away. */
    void (*add_incoming)(PHI_AT, PhiValue phi_node, PhiValue value, PhiValue block);
    void (*remove_incoming)(PHI_AT, PhiValue phi_node, PhiValue block);
    /* Sets the predicate, align, condition or shift, as `get` gives it; or sets one of these flags to "yes" or "no":
     *   of instructions   nsw, nuw, exact, inbounds, volatile
     *   of globals        internal, read-only
     *   of functions      internal, noinline, alwaysinline, reads-nothing, writes-nothing, argmemonly, willreturn */
    void (*set)(PHI_AT, PhiValue node, const char *key, const char *value);
};

#undef PHI_AT

/* What a plugin exports, as `phiscope_plugin`. */
typedef struct PhiPlugin {
    uint32_t abi_version;
    /* Of the table that it was built for. An older phiscope, whose table is shorter, refuses it. */
    size_t size;
    void (*start)(const Phi *phi);
} PhiPlugin;

__attribute__((visibility("default"))) extern const PhiPlugin phiscope_plugin;

#ifdef __cplusplus
}
#endif

/* Once in each plugin:  PHI_PLUGIN(phi) { phi_add_pass(phi, ...); } */
#define PHI_PLUGIN(phi)                                                                 \
    static void phi_start_plugin(const Phi *);                                          \
    const PhiPlugin phiscope_plugin = {PHI_ABI_VERSION, sizeof(Phi), phi_start_plugin}; \
    static void phi_start_plugin(const Phi *phi)

/* A loop that declares `member`:  PHI_EACH(phi, node, function, "instructions") { ... } */
#define PHI_EACH(phi, member, owner, list) \
    for (PhiValue member##_walk = phi_walk(phi, owner, list), member; (member = phi_take(phi, member##_walk)) != 0;)

/* Each of these stands for two arguments. A pointer and a count may be written in place of a PHI_LIST. */
#define PHI_BEFORE(node) 1, (node)
#define PHI_AFTER(node) 2, (node)
#define PHI_START_OF(owner) 3, (owner)
#define PHI_END_OF(owner) 4, (owner)
#define PHI_EMPTY NULL, 0
#ifdef __cplusplus
#define PHI_LIST(...) \
    std::initializer_list<PhiValue>({__VA_ARGS__}).begin(), sizeof(phi_length_of({__VA_ARGS__}))
template <size_t N> char (&phi_length_of(const PhiValue (&)[N]))[N];
#else
#define PHI_LIST(...) ((const PhiValue[]){__VA_ARGS__}), (sizeof((PhiValue[]){__VA_ARGS__}) / sizeof(PhiValue))
#endif

#define phi_add_pass(phi, ...) (phi)->add_pass(__FILE__, __LINE__, __VA_ARGS__)
#define phi_run_at(phi, ...) (phi)->run_at(__FILE__, __LINE__, __VA_ARGS__)
#define phi_add_option(phi, ...) (phi)->add_option(__FILE__, __LINE__, __VA_ARGS__)
#define phi_option(phi, ...) (phi)->option(__FILE__, __LINE__, __VA_ARGS__)
#define phi_fail(phi, ...) (phi)->fail(__FILE__, __LINE__, __VA_ARGS__)
#define phi_walk(phi, ...) (phi)->walk(__FILE__, __LINE__, __VA_ARGS__)
#define phi_take(phi, ...) (phi)->take(__FILE__, __LINE__, __VA_ARGS__)
#define phi_count(phi, ...) (phi)->count(__FILE__, __LINE__, __VA_ARGS__)
#define phi_first(phi, ...) (phi)->first(__FILE__, __LINE__, __VA_ARGS__)
#define phi_last(phi, ...) (phi)->last(__FILE__, __LINE__, __VA_ARGS__)
#define phi_next(phi, ...) (phi)->next(__FILE__, __LINE__, __VA_ARGS__)
#define phi_previous(phi, ...) (phi)->previous(__FILE__, __LINE__, __VA_ARGS__)
#define phi_parent(phi, ...) (phi)->parent(__FILE__, __LINE__, __VA_ARGS__)
#define phi_symbol(phi, ...) (phi)->symbol(__FILE__, __LINE__, __VA_ARGS__)
#define phi_op(phi, ...) (phi)->op(__FILE__, __LINE__, __VA_ARGS__)
#define phi_is(phi, ...) (phi)->is(__FILE__, __LINE__, __VA_ARGS__)
#define phi_type(phi, ...) (phi)->type(__FILE__, __LINE__, __VA_ARGS__)
#define phi_name(phi, ...) (phi)->name(__FILE__, __LINE__, __VA_ARGS__)
#define phi_text(phi, ...) (phi)->text(__FILE__, __LINE__, __VA_ARGS__)
#define phi_get(phi, ...) (phi)->get(__FILE__, __LINE__, __VA_ARGS__)
#define phi_operand(phi, ...) (phi)->operand(__FILE__, __LINE__, __VA_ARGS__)
#define phi_role(phi, ...) (phi)->role(__FILE__, __LINE__, __VA_ARGS__)
#define phi_incoming(phi, ...) (phi)->incoming(__FILE__, __LINE__, __VA_ARGS__)
#define phi_int_value(phi, ...) (phi)->int_value(__FILE__, __LINE__, __VA_ARGS__)
#define phi_real_value(phi, ...) (phi)->real_value(__FILE__, __LINE__, __VA_ARGS__)
#define phi_size_of(phi, ...) (phi)->size_of(__FILE__, __LINE__, __VA_ARGS__)
#define phi_dominates(phi, ...) (phi)->dominates(__FILE__, __LINE__, __VA_ARGS__)
#define phi_dominator(phi, ...) (phi)->dominator(__FILE__, __LINE__, __VA_ARGS__)
#define phi_loop_depth(phi, ...) (phi)->loop_depth(__FILE__, __LINE__, __VA_ARGS__)
#define phi_integer(phi, ...) (phi)->integer(__FILE__, __LINE__, __VA_ARGS__)
#define phi_real(phi, ...) (phi)->real(__FILE__, __LINE__, __VA_ARGS__)
#define phi_constant(phi, ...) (phi)->constant(__FILE__, __LINE__, __VA_ARGS__)
#define phi_string(phi, ...) (phi)->string(__FILE__, __LINE__, __VA_ARGS__)
#define phi_result(phi, ...) (phi)->result(__FILE__, __LINE__, __VA_ARGS__)
#define phi_chain(phi, ...) (phi)->chain(__FILE__, __LINE__, __VA_ARGS__)
#define phi_node_of(phi, ...) (phi)->node_of(__FILE__, __LINE__, __VA_ARGS__)
#define phi_with_role(phi, ...) (phi)->with_role(__FILE__, __LINE__, __VA_ARGS__)
#define phi_rewrite(phi, ...) (phi)->rewrite(__FILE__, __LINE__, __VA_ARGS__)
#define phi_note(phi, ...) (phi)->note(__FILE__, __LINE__, __VA_ARGS__)
#define phi_create(phi, ...) (phi)->create(__FILE__, __LINE__, __VA_ARGS__)
#define phi_clone(phi, ...) (phi)->clone(__FILE__, __LINE__, __VA_ARGS__)
#define phi_add_block(phi, ...) (phi)->add_block(__FILE__, __LINE__, __VA_ARGS__)
#define phi_declare(phi, ...) (phi)->declare(__FILE__, __LINE__, __VA_ARGS__)
#define phi_add_global(phi, ...) (phi)->add_global(__FILE__, __LINE__, __VA_ARGS__)
#define phi_physical(phi, ...) (phi)->physical(__FILE__, __LINE__, __VA_ARGS__)
#define phi_replace_uses(phi, ...) (phi)->replace_uses(__FILE__, __LINE__, __VA_ARGS__)
#define phi_replace(phi, ...) (phi)->replace(__FILE__, __LINE__, __VA_ARGS__)
#define phi_erase(phi, ...) (phi)->erase(__FILE__, __LINE__, __VA_ARGS__)
#define phi_move(phi, ...) (phi)->move(__FILE__, __LINE__, __VA_ARGS__)
#define phi_set_operand(phi, ...) (phi)->set_operand(__FILE__, __LINE__, __VA_ARGS__)
#define phi_add_operand(phi, ...) (phi)->add_operand(__FILE__, __LINE__, __VA_ARGS__)
#define phi_remove_operand(phi, ...) (phi)->remove_operand(__FILE__, __LINE__, __VA_ARGS__)
#define phi_add_incoming(phi, ...) (phi)->add_incoming(__FILE__, __LINE__, __VA_ARGS__)
#define phi_remove_incoming(phi, ...) (phi)->remove_incoming(__FILE__, __LINE__, __VA_ARGS__)
#define phi_set(phi, ...) (phi)->set(__FILE__, __LINE__, __VA_ARGS__)

#endif
