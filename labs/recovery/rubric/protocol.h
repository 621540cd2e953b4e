/* What the bank and the vault agree on with the teller. The checks rely on it, so do not change it. */

#pragma once

#include <pome.h>

enum { ACCOUNTS = 4 };

/* The labels of requests, and their words. Each replies with a balance in words[0].
 *
 *   DEPOSIT   number, account, amount     the account's new balance
 *   TRANSFER  number, from, to, amount    what is left in `from`
 *   BALANCE   account                     its balance
 *
 * The client numbers its deposits and transfers from 1, and waits for each reply before it sends
 * the next. Balances start at 0, and never come near overflow. */
enum { DEPOSIT, TRANSFER, BALANCE };

/* The labels of replies. */
enum { DONE, NO_SUCH_ACCOUNT, TOO_POOR, NO_SUCH_OPERATION };
