#include <pome.h>

static double *totals;

static bool called(pome_client client, pome_message *m) {
    (void)client;
    for (int i = 0; i < 8; i++) totals[i] += (int)m->words[0];
    m->words[0] = (int64_t)totals[7];
    return true;
}

int main(void) {
    totals = pome_state();
    pome_serve(&(pome_server){called, NULL, NULL});
}
