/* Common types. Like every header here, it agrees with glibc on arm-linux-gnueabihf.
   glibc's own headers ask for single parts of it, by defining __need_size_t and so on. */
#if !defined __need_size_t && !defined __need_ptrdiff_t && !defined __need_wchar_t && !defined __need_wint_t \
    && !defined __need_NULL && !defined _STDDEF_H
#define _STDDEF_H
#define __need_size_t
#define __need_ptrdiff_t
#define __need_wchar_t
#define __need_NULL
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

#ifdef __need_size_t
#undef __need_size_t
typedef unsigned int size_t;
#endif

#ifdef __need_ptrdiff_t
#undef __need_ptrdiff_t
typedef int ptrdiff_t;
#endif

#ifdef __need_wchar_t
#undef __need_wchar_t
typedef unsigned int wchar_t;
#endif

#ifdef __need_wint_t
#undef __need_wint_t
typedef unsigned int wint_t;
#endif

#ifdef __need_NULL
#undef __need_NULL
#undef NULL
#define NULL ((void *)0)
#endif
