#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int say(const char *format, ...) {
    char buffer[16];
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    int length = vsnprintf(buffer, sizeof buffer, format, list);
    printf("[%s]", buffer);
    length += vfprintf(stdout, format, copy);
    va_end(list), va_end(copy);
    return length;
}

static int scan(const char *text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int count = vsscanf(text, format, list);
    va_end(list);
    return count;
}

static const char *const inputs[] = {
    "", "  ", "12", "-0x1F rest", "0x", "0xz", "077 8", "09", "+", "1,2", "1 ,2", "1e5x", "1e+", "0x1.8p1", "-.5.",
    "infinity", "infx", "nanq", "abc]-d e", "% 5", "99999999999999999999", "4294967297", "a", ".",
};

static const char *const formats[] = {
    "%d%n", "%i%n", "%x%n", "%o%n", "%u%n", "%2d%n", "%1i%n", "%hhd%n", "%hu%n", "%ld%n", "%lli%n", "%zx%n", "%f%n",
    "%lg%n", "%3le%n", "%s%n", "%2s%n", "%c%n", "%3c%n", " %c%n", "%[a-c]%n", "%[^ ,]%n", "%[]abc-]%n", "%2[0-9]%n",
    "%*d%d%n", "%*d,%d%n", "%*d ,%d%n", "%%%d%n", "%*s %s%n", "a%c%n", "%3ls%n", "%d %n", "%p%n",
};

int main(void) {
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        for (size_t j = 0; j < sizeof inputs / sizeof *inputs; j++) {
            unsigned long long words[4] = {1, 1, 1, 1};
            int taken = -1, count = (j % 2 ? scan : sscanf)(inputs[j], formats[i], words, &taken);
            printf("`%s` `%s` %d %d %llx %llx\n", formats[i], inputs[j], count, taken, words[0], words[1]);
        }
    }

    printf(" %d\n", say("%d %lld %s %g %c %ld", 1, 1LL << 40, "three", 4.5, '5', -6L));
    printf(" %d\n", say("%g %d %g %g %g %g %g %g %g %g %d", 1., 2, 3., 4., 5., 6., 7., 8., 9., 10., 11));
    char buffer[32];
    short small;
    int count;
    for (volatile int room = 0; room < 6; room++) {
        memset(buffer, '-', 31), buffer[31] = 0;
        printf("%d ", snprintf(buffer, room, "%-3s%n|%hn", "a", &count, &small));
        printf("%s %d %d\n", buffer, count, small);
    }
    printf("%d ", sprintf(buffer, "%*.*s|%-*c|%p|%6p", 5, 2, "abc", -2, 'x', (void *)0x10, NULL));
    printf("%s %d %.*s %zu %td %jd\n", buffer, snprintf(NULL, 0, "%1000d", 1), 1 << 30, "all", (size_t)-1,
           (__PTRDIFF_TYPE__)-1, (__INTMAX_TYPE__)-1);

    /* The input is "12 ab\n3.5 line\nrest". */
    double real;
    printf("%d ", scanf("%d %2s", &count, buffer));
    printf("%d %s %d ", count, buffer, ungetc('7', stdin));
    printf("%d ", fscanf(stdin, "%d%lf", &count, &real));
    printf("%d %g %s", count, real, fgets(buffer, sizeof buffer, stdin));
    while ((count = getchar()) != EOF) putchar(count);
    printf(" %d %d\n", feof(stdin), scanf("%d", &count));
}
