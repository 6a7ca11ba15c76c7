/* Survives a plugin's crash by jumping back over its frames. It is in C because Rust cannot call `sigsetjmp`.
 * `shield.rs` is its only user, and calls plugins on one thread. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

/* How a call ends, if not by a signal, whose number is positive. */
enum { RETURNED = 0, ESCAPED = -1, EXITED = -2 };

static pthread_t plugin_thread;
static sigjmp_buf way_out;
static volatile sig_atomic_t is_shielding, ending;

/* The plugin has called phiscope, which must not be stopped halfway through an edit. */
volatile sig_atomic_t phiscope_is_answering;

static const char *volatile last_words = "";
static int errors = STDERR_FILENO, screen = -1;
static struct termios shell_modes;

static int can_jump(void) { return is_shielding && pthread_equal(pthread_self(), plugin_thread); }

static void jump(int how) {
    ending = how;
    siglongjmp(way_out, 1);
}

int phiscope_shield(void (*work)(void *), void *data) {
    ending = RETURNED;
    if (!sigsetjmp(way_out, 1)) {
        is_shielding = 1;
        work(data);
    }
    is_shielding = phiscope_is_answering = 0;
    return ending;
}

void phiscope_escape(void) { jump(ESCAPED); }

static void say(int file, const char *text) {
    ssize_t ignored = write(file, text, strlen(text));
    (void)ignored;
}

/* Outside a call nothing can be saved but the terminal. */
static void on_crash(int number) {
    if (can_jump())
        jump(number);
    if (screen >= 0) {
        say(screen, "\033[?1006l\033[?1015l\033[?1003l\033[?1002l\033[?1000l\033[?1049l\033[?25h");
        tcsetattr(screen, TCSANOW, &shell_modes);
    }
    say(errors, last_words);
    signal(number, SIG_DFL);
    raise(number);
}

static void on_stop(int number) {
    if (can_jump() && !phiscope_is_answering)
        jump(number);
}

/* At phiscope's own exit, what a plugin's destructors print must not join its output. */
static void on_exit_called(void) {
    if (can_jump())
        jump(EXITED);
    dup2(errors, STDOUT_FILENO);
}

/* Handlers run last first, and once each, so this follows each load and each `exit`. */
void phiscope_catch_exit(void) { atexit(on_exit_called); }

void phiscope_set_last_words(const char *words) { last_words = words; }

void phiscope_set_screen(int terminal) {
    if (tcgetattr(terminal, &shell_modes) == 0)
        screen = terminal;
}

/* On the plugins' thread, before all else. A handler has a stack of its own, since the plugin's may be full. */
void phiscope_prepare(int standard_error, int stop_signal) {
    static char spare_stack[1 << 17];
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    stack_t stack = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESTART};
    plugin_thread = pthread_self();
    errors = standard_error;
    sigaltstack(&stack, NULL);
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, stop_signal);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &action, NULL);
    action.sa_handler = on_stop;
    sigaction(stop_signal, &action, NULL);
    /* What was printed before a crash is then not lost. */
    setvbuf(stdout, NULL, _IONBF, 0);
}
