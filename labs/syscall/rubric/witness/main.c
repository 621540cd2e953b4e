/* A server that asks the kernel about the task in words[0], and passes on what it is told. */

#include <pome.h>

#include "../raw.h"

static bool called(pome_client client, pome_message *m) {
    (void)client;
    struct registers out = system_call((struct registers){SYSCALL_USAGE, m->words[0]});
    *m = (pome_message){.words = {out.rax, out.rsi, out.rdx, out.r8, out.r9}};
    return true;
}

int main(void) {
    pome_serve(&(pome_server){.called = called});
}
