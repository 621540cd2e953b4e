/* Checks pipes and child processes, of which it is its own. It builds on Linux too, as ./processes. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

static char *self;

/* Starts a copy of this program with `in` and `out` in place of its own, unless they are -1. */
static pid_t start(char *what, char *argument, int in, int out) {
    posix_spawn_file_actions_t actions;
    pid_t pid;
    posix_spawn_file_actions_init(&actions);
    if (in >= 0) posix_spawn_file_actions_adddup2(&actions, in, 0);
    if (out >= 0) posix_spawn_file_actions_adddup2(&actions, out, 1);
    assert(posix_spawn(&pid, self, &actions, NULL, (char *[]){self, what, argument, NULL}, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static int status_of(pid_t pid) {
    int status;
    assert(waitpid(pid, &status, 0) == pid);
    return status;
}

static void statuses(void) {
    assert(WEXITSTATUS(status_of(start("exit", "42", -1, -1))) == 42);
    assert(WTERMSIG(status_of(start("crash", NULL, -1, -1))) == SIGSEGV);
    setenv("WANTED", "7", 1);
    assert(WEXITSTATUS(status_of(start("getenv", "WANTED", -1, -1))) == 7);
    pid_t sleeper = start("sleep", NULL, -1, -1), none;
    assert(waitpid(sleeper, NULL, WNOHANG) == 0 && kill(sleeper, SIGKILL) == 0);
    assert(WTERMSIG(status_of(sleeper)) == SIGKILL);
    assert(wait(NULL) == -1 && errno == ECHILD);
    assert(posix_spawnp(&none, "no-such-program", NULL, NULL, (char *[]){"x", NULL}, NULL) == ENOENT);
}

/* Sends one byte there and back, `rounds` times. */
static void ping_pong(long rounds) {
    int there[2], back[2];
    assert(pipe2(there, O_CLOEXEC) == 0 && pipe2(back, O_CLOEXEC) == 0);
    pid_t echo = start("echo", NULL, there[0], back[1]);
    close(there[0]);
    close(back[1]);
    for (long round = 0; round < rounds; round++) {
        unsigned char sent = round, got;
        assert(write(there[1], &sent, 1) == 1 && read(back[0], &got, 1) == 1 && got == sent);
    }
    close(there[1]);
    assert(read(back[0], &rounds, 1) == 0 && status_of(echo) == 0);
    close(back[0]);
}

static void readiness(void) {
    int ends[2];
    char byte;
    assert(pipe(ends) == 0 && lseek(ends[0], 0, SEEK_CUR) == -1 && errno == ESPIPE);
    struct pollfd both[] = {{ends[0], POLLIN, 0}, {ends[1], POLLOUT, 0}};
    assert(poll(both, 2, 0) == 1 && both[1].revents == POLLOUT && poll(both, 1, 5) == 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    assert(read(ends[0], &byte, 1) == -1 && errno == EAGAIN);

    /* The child has the same descriptor. */
    char number[8];
    sprintf(number, "%d", ends[1]);
    pid_t writer = start("write", number, -1, -1);
    close(ends[1]);
    fd_set set;
    FD_ZERO(&set);
    FD_SET(ends[0], &set);
    assert(select(ends[0] + 1, &set, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &set));
    assert(read(ends[0], &byte, 1) == 1 && byte == '!' && status_of(writer) == 0);
    assert(poll(both, 1, -1) == 1 && both[0].revents == POLLHUP);
    close(ends[0]);

    signal(SIGPIPE, SIG_IGN);
    assert(pipe(ends) == 0 && close(ends[0]) == 0 && write(ends[1], "x", 1) == -1 && errno == EPIPE);
    close(ends[1]);
}

static void shells(void) {
    char line[80];
    assert(system(NULL) && WEXITSTATUS(system("false || exit 3")) == 3);
    FILE *pipe = popen("echo one two | wc -w; echo $?", "r");
    assert(fgets(line, sizeof line, pipe) && atoi(line) == 2 && fgetc(pipe) == '0' && pclose(pipe) == 0);

    pipe = popen("wc -c > count.txt", "w");
    for (int i = 0; i < 10000; i++) fputs("0123456789", pipe);
    assert(pclose(pipe) == 0);
    int in = open("count.txt", O_RDONLY), out = open("copy.txt", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert(status_of(start("echo", NULL, in, out)) == 0);
    FILE *copy = fopen("copy.txt", "r");
    assert(fgets(line, sizeof line, copy) && atoi(line) == 100000);
}

int main(int argc, char **argv) {
    self = argv[0];
    char *what = argc > 1 ? argv[1] : "all", byte;
    if (!strcmp(what, "exit")) return atoi(argv[2]);
    if (!strcmp(what, "getenv")) return atoi(getenv(argv[2]));
    if (!strcmp(what, "write")) return write(atoi(argv[2]), "!", 1) != 1;
    if (!strcmp(what, "crash")) return *(volatile int *)argv[2];
    if (!strcmp(what, "sleep")) return sleep(1000);
    if (!strcmp(what, "rounds")) return ping_pong(atol(argv[2])), printf("rounds=%s\n", argv[2]) < 0;
    if (!strcmp(what, "echo")) {
        while (read(0, &byte, 1) == 1) assert(write(1, &byte, 1) == 1);
        return 0;
    }
    if (!strcmp(what, "system")) {
        char line[80];
        while (printf("$ "), fgets(line, sizeof line, stdin)) printf("status %d\n", WEXITSTATUS(system(line)));
        return 0;
    }
    statuses();
    ping_pong(300);
    readiness();
    shells();
    puts("processes are fine");
}
