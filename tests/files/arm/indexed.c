// RUN: run --after end
// CHECK: word 39 8
// RUN: compile -O1
#include <stdio.h>

void copy(char *to, const char *from) { // CHECK: copy:
    while ((*to++ = *from++)) {}        // CHECK: ldrb {{r.}}, [{{r.}}], #1
}                                       // CHECK: strb {{r.}}, [{{r.}}], #1

/* The step waits for both loads, and then moves back past the second. */
int pairs(int *p, int *end) { // CHECK: pairs:
    int sum = 0;
    do {
        int *pair = p;
        p += 2;                    // CHECK: ldr {{r.+}}, [{{r.}}], #8
        sum += pair[0] * pair[1];  // CHECK-NEXT: ldr {{.+}}, [{{r.}}, #-4]
    } while (p != end);
    return sum;
}

int *next_zero(int *p) { // CHECK: next_zero:
    while (*++p) {}      // CHECK: ldr {{r.}}, [{{r.}}, #4]!
    return p;
}

int neighbours(int *a, int i) { // CHECK: neighbours:
    return a[i - 1] + a[i + 1]; // CHECK-NEXT: add {{r.}}, r0, r1, lsl #2
}                               // CHECK-NEXT: #-4]

int main(void) {
    char text[8];
    int numbers[] = {3, 4, 9, 3, 0, 8};
    copy(text, "word");
    printf("%s %d %d\n", text, pairs(numbers, numbers + 6), next_zero(numbers)[1]);
    return 0;
}
