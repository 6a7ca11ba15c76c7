/* Jumps out of functions. */
#ifndef _SETJMP_H
#define _SETJMP_H

typedef struct __jmp_buf_tag {
    long long __registers[32];
    int __has_mask;
    unsigned long __mask[32];
} jmp_buf[1];

int _setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int);

#define setjmp(buffer) _setjmp(buffer)

#endif
