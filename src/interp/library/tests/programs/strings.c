#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

static int sign(int number) { return (number > 0) - (number < 0); }
static int at(const void *base, const void *found) { return found ? (int)((char *)found - (char *)base) : -1; }

static void dump(const char *bytes, int count) {
    while (count--) putchar(*bytes ? *bytes : '0'), bytes++;
    puts("");
}

int main(void) {
    static const char *volatile texts[] = {"", "a", "aab", "AAb", "aaabaaab", "ab\xe9", "b,a;;c,"};
    for (int i = 0; i < 7; i++) {
        const char *a = texts[i];
        for (int j = 0; j < 7; j++) {
            const char *b = texts[j];
            printf("%d %d %d %d %d %d %d %d %d|", sign(strcmp(a, b)), sign(strncmp(a, b, 2)), sign(strcasecmp(a, b)),
                   sign(strncasecmp(a, b, j)), sign(strcoll(a, b)), at(a, strstr(a, b)), at(a, strpbrk(a, b)),
                   (int)strspn(a, b), (int)strcspn(a, b));
        }
        size_t length = strlen(a);
        printf("\n%zu %zu %d %d %d %d\n", length, strnlen(a, 2), at(a, strchr(a, 'b')), at(a, strrchr(a, 'b')),
               at(a, strchr(a, 0)), at(a, memchr(a, 0x1e9, length)));

        char buffer[32], *copy = strdup(a), *rest = copy, *part = strndup(a, 2);
        memset(buffer, '-', sizeof buffer);
        strncpy(buffer, a, 4);
        printf("%d ", at(buffer, memccpy(buffer + 5, a, 'b', length)));
        printf("%d ", at(buffer, stpcpy(buffer + 14, a)));
        strncat(strcat(buffer + 14, part), a, 1);
        memmove(buffer + 1, buffer, 6);
        printf("%d %d ", sign(memcmp(buffer, buffer + 1, 3)), !bcmp(buffer, a, length));
        dump(buffer, sizeof buffer);
        for (char *token = strtok(strcpy(buffer, a), ",;"); token; token = strtok(NULL, ",;")) printf("<%s>", token);
        while (rest) printf("[%s]", strsep(&rest, ",;"));
        printf("%zu\n", strxfrm(buffer, a, 3));
        free(copy), free(part);
    }
    for (int c = -1; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d%d%d%d%d%d %d %d %d\n", !isalnum(c), !isalpha(c), !isblank(c), !iscntrl(c), !isdigit(c),
               !isgraph(c), !islower(c), !isprint(c), !ispunct(c), !isspace(c), !isupper(c), !isxdigit(c), !isascii(c),
               tolower(c), toupper(c), ffs(c));
    for (int error = -1; error <= ERANGE; error++) puts(strerror(error));

    wchar_t wide[24], *volatile word = L"h\u00e9llo\U0001f600";
    char narrow[8];
    wmemset(wide, L'x', 24);
    wcsncat(wcscat(wcscpy(wide, word), L"lo"), word, 2);
    printf("%zu %d %d %d %d %d %d %d\n", wcslen(wide), sign(wcscmp(wide, word)), wcsncmp(wide, word, 6),
           at(wide, wcschr(wide, L'l')), at(wide, wcsrchr(wide, 0xe9)), at(wide, wcsstr(wide, L"loh")),
           at(wide, wmemchr(wide, L'x', 24)), sign(wmemcmp(wmemmove(wide + 12, wide, 3), word + 1, 2)));
    printf("%d ", swprintf(wide, 24, L"\u4e2d%3d %s %.2ls%lc", 7, "ab", word, L'!'));
    for (wchar_t *next = wide; *next; next++) printf("%x ", (unsigned)*next);
    printf("%d ", swprintf(wide, 3, L"%d", 123));
    printf("%d ", (int)mbstowcs(wide, "abc", 24));
    printf("%d %d ", (int)wcstombs(narrow, wide, 8), (int)wcstombs(NULL, word, 0));
    printf("%s %5ls %lc %d %d %d\n", narrow, wide, L'z', (int)btowc('a'), wctob(0x4e2d), (int)btowc(0xe9));
    errno = 0;
    int count = printf("before %ls after", word);
    printf(" %d %d\n", count, errno);
    return wprintf(L"a stream of bytes takes no wide output") < 0;
}
