/* The library's headers: clocks, dates, locales, and the last bit of mathematics. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? 0 : printf("line %d\n", __LINE__))

static void dates(void) {
    char text[80];
    time_t time = 951827696, before = -1;
    CHECK(!strcmp(asctime(gmtime(&time)), "Tue Feb 29 12:34:56 2000\n"));
    strftime(text, sizeof text, "%F %T %j %A %B %I%p %x %%", gmtime(&before));
    CHECK(!strcmp(text, "1969-12-31 23:59:59 365 Wednesday December 11PM 12/31/69 %"));
    CHECK(strftime(text, 4, "%Y", gmtime(&time)) == 0 && !strcmp(gmtime(&time)->tm_zone, "GMT"));
    struct tm date = {.tm_year = 123, .tm_mon = 13, .tm_mday = 30};
    CHECK(mktime(&date) == 1709251200 && date.tm_mon == 2 && date.tm_mday == 1 && date.tm_wday == 5);
    time = 1709251200;
    CHECK(!strcmp(ctime(&time), "Fri Mar  1 00:00:00 2024\n") && localtime(&time)->tm_yday == 60);
    date.tm_year = 200;
    CHECK(mktime(&date) == -1 && sizeof date == 44);
}

static void clocks(void) {
    struct timeval start, end;
    struct timespec now, wrong = {0, -1};
    gettimeofday(&start, NULL);
    usleep(20000);
    gettimeofday(&end, NULL);
    CHECK((end.tv_sec - start.tv_sec) * 1000000 + end.tv_usec - start.tv_usec >= 20000);
    CHECK(clock_gettime(CLOCK_REALTIME, &now) == 0 && now.tv_sec >= end.tv_sec && nanosleep(&wrong, NULL) == -1);
}

int main(void) {
    dates();
    clocks();
    volatile double one = 1, three = 3;
    CHECK(exp(one) == M_E && (int)(log(81 * three) / log(three)) == 4);
    CHECK(!strcmp(setlocale(LC_ALL, "C"), "C") && !setlocale(LC_ALL, "nowhere"));
    char text[32], *volatile none = NULL;
    sprintf(text, "[%s|%7s|%.5s]", none, none, none);
    CHECK(!strcmp(text, "[(null)| (null)|]"));
    srandom(1);
    CHECK(random() == 1804289383 && fileno(stderr) == STDERR_FILENO);
    return 0;
}
