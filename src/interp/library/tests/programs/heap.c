#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { int key, order; };

static int by_key(const void *left, const void *right) {
    return ((const struct entry *)left)->key - ((const struct entry *)right)->key;
}

static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }

int main(void) {
    atexit(first), atexit(second);
    static unsigned char *blocks[64];
    static size_t sizes[64];
    for (int round = 0; round < 4000; round++) {
        int slot = rand() % 64;
        size_t size = 1 + rand() % (1 << rand() % 16), kept = size < sizes[slot] ? size : sizes[slot];
        if (rand() % 2) {
            blocks[slot] = realloc(blocks[slot], size);
            assert(kept == 0 || (blocks[slot][0] == slot && !memcmp(blocks[slot], blocks[slot] + 1, kept - 1)));
        } else {
            free(blocks[slot]);
            blocks[slot] = calloc(size, 1);
            assert(blocks[slot][0] == 0 && !memcmp(blocks[slot], blocks[slot] + 1, size - 1));
        }
        memset(blocks[slot], slot, sizes[slot] = size);
    }
    volatile size_t huge = SIZE_MAX;
    void *volatile none = malloc(huge), *volatile nothing = calloc(huge / 2, 4), *volatile empty = malloc(0);
    printf("%d %d %d %d\n", !none, !nothing, !empty, (int)((uintptr_t)aligned_alloc(256, 512) % 256));

    struct entry *entries = NULL;
    for (int i = 0; i < 50; i++) {
        entries = realloc(entries, (i + 1) * sizeof *entries);
        entries[i] = (struct entry){rand() % 9 * 2, i};
    }
    qsort(entries, 50, sizeof *entries, by_key);
    for (int i = 0; i < 50; i++) printf("%d:%d ", entries[i].key, entries[i].order);
    for (struct entry key = {0}; key.key < 18; key.key++) {
        struct entry *found = bsearch(&key, entries, 50, sizeof key, by_key);
        printf("%d ", found ? found->order : -1);
    }
    exit(getenv("NO_SUCH_VARIABLE") ? 1 : 3);
}
