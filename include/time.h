/* Time. The interpreter's clocks are made up, so that a run can be repeated. */
#ifndef _TIME_H
#define _TIME_H

#include <stddef.h>

typedef long time_t;
typedef long clock_t;

#define CLOCKS_PER_SEC ((clock_t)1000000)

time_t time(time_t *);
clock_t clock(void);
double difftime(time_t, time_t);

#endif
