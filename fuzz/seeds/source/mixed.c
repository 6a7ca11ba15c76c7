#define SQ(x) ((x) * (x))
struct p { char c; long long w : 40; } g = { .w = SQ(3) };
int main(void) { switch (g.c) { case 0: goto end; } g.w++; end:  return g.w; }
