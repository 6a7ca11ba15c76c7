/* Assertions. There is no include guard, since each inclusion looks at NDEBUG again. */

_Noreturn void __assert_fail(const char *, const char *, unsigned int, const char *);

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

#undef static_assert
#define static_assert _Static_assert
