/* A program prints the line of each check that fails, and so prints nothing if all is well. */
int printf(const char *, ...);
#define CHECK(...) ((__VA_ARGS__) ? 0 : printf("line %d\n", __LINE__))
#define HAS_TYPE(value, ...) _Generic((value), __VA_ARGS__: 1, default: 0)
