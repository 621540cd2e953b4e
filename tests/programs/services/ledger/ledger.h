/* ../protocols.rs has the same protocol, and says what each operation does. */

#include <pome.h>

POME_OPERATIONS("ledger", LEDGER_ADD, LEDGER_TAKE, LEDGER_SUM, LEDGER_ENDS, LEDGER_MISBEHAVE);
