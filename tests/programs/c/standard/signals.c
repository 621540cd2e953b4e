#include <setjmp.h>
#include <signal.h>

#include "standard.h"

static sigjmp_buf escape;

static int is_blocked(int number) {
    sigset_t set;
    sigprocmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, number);
}

static void report(int number, siginfo_t *information, void *context) {
    SHOW("%s %d %d", strsignal(information->si_signo), is_blocked(number), is_blocked(SIGTERM));
}

static void nested(int number) { raise(SIGUSR1), puts("before what it raised"); }
static void leave(int number) { siglongjmp(escape, number); }

void signals(void) {
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO}, old;
    sigset_t set;
    sigemptyset(&action.sa_mask), sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGUSR1, &action, NULL), raise(SIGUSR1);

    sigemptyset(&set), sigaddset(&set, SIGUSR1), sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGUSR1), raise(SIGUSR1), sigpending(&set);
    SHOW_INT(sigismember(&set, SIGUSR1));
    sigprocmask(SIG_UNBLOCK, &set, NULL);

    action = (struct sigaction){.sa_handler = nested, .sa_mask = set, .sa_flags = SA_RESETHAND};
    sigaction(SIGUSR2, &action, NULL), raise(SIGUSR2), sigaction(SIGUSR2, NULL, &old);
    SHOW_INT(old.sa_handler == SIG_DFL);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = leave}, NULL);
    for (volatile int saves = 1; saves >= 0; saves--) {
        if (!sigsetjmp(escape, saves)) raise(SIGALRM);
        SHOW_INT(is_blocked(SIGALRM));
    }
    SHOW_INT(raise(SIGWINCH));
    SHOW_FAILURE(sigaction(SIGKILL, &action, NULL));
    SHOW_FAILURE(sigaddset(&set, 0));
}
