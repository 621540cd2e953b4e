#include <pome.h>

static volatile double served;

static bool called(pome_client client, pome_message *m) {
    (void)client, (void)m;
    served += 1;
    return true;
}

int main(void) {
    pome_serve(&(pome_server){called, NULL, NULL});
}
