#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SHOW(call) do { errno = 0; long result = (long)(call); printf("%s: %ld %d\n", #call, result, result < 0 ? errno : 0); } while (0)

#ifndef __GLIBC__
int getline(char **, size_t *, FILE *), getdelim(char **, size_t *, int, FILE *);
#endif

static void print(const char *name) {
    FILE *file = fopen(name, "rb");
    if (!file) return (void)printf("%s\n", strerror(errno));
    for (int byte; (byte = getc(file)) != EOF;) putchar(byte ? byte : '0');
    printf("|%d\n", fclose(file));
}

/* FOLDER is a folder that holds only the file `given`. */
int main(void) {
    char line[8];
    fpos_t position;
    print(FOLDER "/given");
    FILE *file = fopen(FOLDER "/a", "w");
    SHOW(fprintf(file, "%d lines\n", 2));
    SHOW(fputs("the second", file) >= 0);
    print(FOLDER "/a");
    SHOW(ftell(file)); SHOW(fgetc(file)); SHOW(ferror(file)); SHOW(fclose(file));

    file = fopen(FOLDER "/a", "r+");
    while (fgets(line, sizeof line, file)) printf("<%s> %d\n", line, feof(file));
    SHOW(ungetc('!', file)); SHOW(feof(file)); SHOW(ftell(file)); SHOW(fgetc(file)); SHOW(fgetc(file));
    rewind(file);
    SHOW(fread(line, 3, 2, file)); SHOW(fgetpos(file, &position)); SHOW(fseek(file, -2, SEEK_CUR));
    SHOW(fwrite("XYZ", 1, 3, file)); SHOW(fsetpos(file, &position)); SHOW(fgetc(file));
    SHOW(fseek(file, -3, SEEK_END)); SHOW(fread(line, 2, 4, file)); SHOW(feof(file));
    SHOW(fseek(file, -1, SEEK_SET)); SHOW(fseek(file, -99, SEEK_CUR)); SHOW(fseek(file, 2, SEEK_END));
    SHOW(fputc('.', file)); SHOW(fflush(NULL));
    print(FOLDER "/a");

    file = freopen(FOLDER "/given", "a", file);
    SHOW(ftell(file)); SHOW(fseek(file, 0, SEEK_SET)); SHOW(putc('+', file)); SHOW(fclose(file));
    SHOW(rename(FOLDER "/given", FOLDER "/b")); SHOW(remove(FOLDER "/a")); SHOW(remove(FOLDER "/a"));
    print(FOLDER "/given"); print(FOLDER "/b");
    file = fopen(FOLDER "/b", "r");
    SHOW(fputc('x', file)); SHOW(ferror(file));
    clearerr(file);
    SHOW(ferror(file));
    SHOW(-!fopen(FOLDER "/b", "wx")); SHOW(-!fopen(FOLDER "/b", "z")); SHOW(-!fopen(FOLDER "/no/c", "w"));
    SHOW(-!fopen(FOLDER, "w")); SHOW(-!fopen("", "r"));

    file = tmpfile();
    for (int i = 0; i < 5000; i++) fprintf(file, "%d\n", i);
    rewind(file);
    long sum = 0;
    for (int number; fscanf(file, "%d", &number) == 1;) sum += number;
    rewind(file);
    char *whole = NULL;
    size_t room;
    SHOW(getline(&whole, &room, file)); SHOW(getdelim(&whole, &room, 'x', file)); SHOW(strlen(whole));
    SHOW(getline(&whole, &room, file));
    SHOW(sum); SHOW(ftell(file));
    SHOW(fprintf(stderr, "not in the output\n"));
    fflush(stdout);
    freopen(FOLDER "/b", "w", stdout);
    puts("nor is this");
}
