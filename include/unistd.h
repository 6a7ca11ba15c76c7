/* A little of POSIX: the standard streams by number, and waiting. */
#ifndef _UNISTD_H
#define _UNISTD_H

#include <stddef.h>

typedef int ssize_t;
typedef long off_t;
typedef unsigned int useconds_t;

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
unsigned int sleep(unsigned int);
int usleep(useconds_t);
_Noreturn void _exit(int);

#endif
