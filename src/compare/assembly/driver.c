/*
 * Linked with the assembly under test. Before `main` it reads the file `request`, and it leaves what happens in the
 * file `reply`. Both are lists of words, which exchange.rs writes and reads.
 */
#define _GNU_SOURCE

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { STARTED = 1, STOPPED, RETURNED };
/* r0 to r11, then s0 to s31. */
enum { REGISTERS = 44, STACK_WORDS = 256 };

/* The address of each function and global of the source, or null. The table is appended to the assembly. */
extern void *const __phiscope_symbols[];

struct {
    unsigned function, sp_before, sp_after;
    unsigned after[REGISTERS];
    unsigned before[REGISTERS + STACK_WORDS];
} __phiscope_state;

/* Calls a function with every register chosen, and survives whatever that does to them. */
void __phiscope_call(void);
__asm__(".pushsection .text\n .arm\n .align 2\n .type __phiscope_call, %function\n"
        "__phiscope_call:\n"
        "    push {r4-r12, lr}\n"
        "    vpush {d8-d15}\n"
        "    ldr r12, =__phiscope_state\n"
        "    add r0, r12, #4 * (3 + 44)\n"
        "    mov r1, #44 + 256\n"
        "1:  subs r1, r1, #1\n"
        "    ldr r2, [r0, r1, lsl #2]\n"
        "    push {r2}\n"
        "    bne 1b\n"
        "    pop {r0-r11}\n"
        "    vpop {s0-s31}\n"
        "    str sp, [r12, #4]\n"
        "    ldr r12, [r12]\n"
        "    blx r12\n"
        "    ldr r12, =__phiscope_state\n"
        "    str sp, [r12, #8]\n"
        "    ldr sp, [r12, #4]\n"
        "    add r12, r12, #4 * 3\n"
        "    stmia r12!, {r0-r11}\n"
        "    vstmia r12, {s0-s31}\n"
        "    add sp, sp, #4 * 256\n"
        "    vpop {d8-d15}\n"
        "    pop {r4-r12, pc}\n"
        ".ltorg\n .popsection");

static int reply;

static int send(const void *bytes, unsigned count) { return write(reply, bytes, count) == (ssize_t)count; }

/* Signal 0 stands for the time limit. */
static void stop(int signal, siginfo_t *info, void *context) {
    (void)info;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    unsigned words[] = {STOPPED, signal == SIGPROF ? 0 : signal, machine->arm_pc, machine->arm_lr};
    send(words, sizeof words);
    _exit(0);
}

/* The limit is on processor time, so that a busy machine makes nothing look like a hang. */
static void watch(unsigned milliseconds) {
    static char spare_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, 0);
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF};
    for (unsigned i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_sigaction = stop, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}}, 0);
}

static void call(unsigned *next) {
    __phiscope_state.function = (unsigned)__phiscope_symbols[*next++];
    unsigned *before = __phiscope_state.before, *buffers[REGISTERS + STACK_WORDS];
    for (unsigned i = 0; i < REGISTERS + STACK_WORDS; i++) before[i] = *next++;
    for (unsigned count = *next++; count > 0; count--) {
        unsigned slot = *next++, words = *next++;
        before[slot] = (unsigned)(buffers[slot] = next);
        next += words;
    }
    __phiscope_call();
    send((unsigned[]){RETURNED, __phiscope_state.sp_after - __phiscope_state.sp_before}, 8);
    send(__phiscope_state.after, sizeof __phiscope_state.after);
    for (unsigned count = *next++; count > 0; count--, next += 4) {
        unsigned is_buffer = next[0], index = next[1], offset = next[2], bytes = next[3];
        if (!send((char *)(is_buffer ? buffers[index] : __phiscope_symbols[index]) + offset, bytes)) break;
    }
    exit(0);
}

__attribute__((constructor)) static void start(void) {
    int file = open("request", O_RDONLY);
    struct stat about;
    if (file < 0 || fstat(file, &about) < 0) abort();
    unsigned *request = malloc(about.st_size);
    if (read(file, request, about.st_size) != about.st_size) abort();
    close(file);
    reply = open("reply", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    send((unsigned[]){STARTED}, 4);

    /* For a native run. qemu is told before it starts. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0)
        setrlimit(RLIMIT_STACK, &(struct rlimit){stack.rlim_max, stack.rlim_max});

    unsigned milliseconds = request[0], symbols_wanted = request[1];
    watch(milliseconds);
    if (symbols_wanted > 0) {
        send(__phiscope_symbols, 4 * symbols_wanted);
        _exit(0);
    }
    if (about.st_size > 8) call(request + 2);
}

#ifdef LACKS_MAIN
__attribute__((weak)) int main(void) { return 0; }
#endif
