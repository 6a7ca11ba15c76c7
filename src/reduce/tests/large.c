// Enough of a program to hide a fault in: it sorts, hashes, averages and prints.
#include <stdio.h>

struct account { int id, balance; char kind; };

static struct account accounts[8];
static const int changes[8] = {31, -47, -13, -90, 5, 66, -13, 2};
static unsigned seed = 7;

static int next(void) {
  seed = seed * 1103515245u + 12345u;
  return (int)(seed >> 16 & 255);
}

static void open_all(int count) {
  for (int i = 0; i < count; i++) {
    accounts[i].id = next();
    accounts[i].balance = changes[i] * 3 - i;
    accounts[i].kind = "scl"[i % 3];
  }
}

static void sort(struct account *all, int count) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && all[j - 1].id > all[j].id; j--) {
      struct account moved = all[j];
      all[j] = all[j - 1];
      all[j - 1] = moved;
    }
}

static int fee(const struct account *it) {
  switch (it->kind) {
    case 's': return it->balance > 0 ? 0 : 2;
    case 'c': return 1;
    default: return it->balance / 4;
  }
}

static unsigned hash(int count) {
  unsigned sum = 17;
  for (int i = 0; i < count; i++) sum = sum * 31 ^ (unsigned)(accounts[i].id + accounts[i].balance);
  return sum;
}

static int alternate(int first, int second, int turns) {
  while (turns-- > 0) {
    int old = first;
    first = second;
    second = old;
  }
  return first * 100 + second;
}

static int find(int id, int count) {
  int low = 0, high = count - 1;
  while (low <= high) {
    int middle = (low + high) / 2;
    if (accounts[middle].id == id) return middle;
    if (accounts[middle].id < id) low = middle + 1;
    else high = middle - 1;
  }
  return -1;
}

static void transfer(struct account *from, struct account *to, int amount) {
  if (from == to || amount > from->balance + 500) return;
  from->balance -= amount;
  to->balance += amount;
}

int main(void) {
  int total = 0, lowest = 0;
  open_all(8);
  sort(accounts, 8);
  for (int i = 0; i < 8; i++) {
    accounts[i].balance -= fee(&accounts[i]);
    total += accounts[i].balance;
    if (accounts[i].balance < accounts[lowest].balance) lowest = i;
    printf("%d %c %d\n", accounts[i].id, accounts[i].kind, accounts[i].balance);
  }
  transfer(&accounts[find(accounts[5].id, 8)], &accounts[lowest], 20);
  printf("%d %u %d\n", total, hash(8), alternate(lowest, total, 3));
  return 0;
}
