#include <limits.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#include "standard.h"

static void converting(void) {
    char text[200];
    for (int round = 0; round < 30; round++) {
        time_t moment = (int64_t)(dice() % 6000000000) - 1000000000;
        struct tm date = *gmtime(&moment);
        strftime(text, sizeof text,
                 "%a %A %b %B %c %C %d %D %e %F %H %I %j %m %M %p %S %T %u %U %V %w %W %x %X %y %Y "
                 "%z %% %Ey",
                 &date);
        printf("%s %s", text, asctime(&date));
        date.tm_mon -= 17, date.tm_mday += 100, date.tm_sec -= 99999;
        printf("%g", difftime(timegm(&date), moment));
        printf(" %d %d %d %d\n", date.tm_mon, date.tm_mday, date.tm_wday, date.tm_yday);
        if (round == 0) SHOW_INT(strftime(text, 4, "%Y", &date));
    }
}

static void show_fields(const struct tm *date) {
    printf("%d-%d-%d %d:%d:%d %d %d %ld\n", date->tm_year, date->tm_mon, date->tm_mday,
           date->tm_hour, date->tm_min, date->tm_sec, date->tm_wday, date->tm_yday,
           date->tm_gmtoff);
}

static int formats_as(const char *format, int year, const char *expected) {
    char text[40];
    strftime(text, sizeof text, format, &(struct tm){.tm_year = year - 1900, .tm_mday = 1});
    return !strcmp(text, expected);
}

static void formatting(void) {
    static const char *flags[] = {"", "", "", "_", "-", "0", "^", "#"};
    static const char *widths[] = {"", "", "1", "3", "7", "14"};
    static const char letters[] = "aAbBcCdDegGhHIjklmMpPrRsStTuUVwWxXyY%";
    char format[16], text[80];
    for (int round = 0; round < 600; round++) {
        time_t moment = dice() % 6000000000;
        const char *flag = PICK(flags), *width = PICK(widths);
        sprintf(format, "[%%%s%s%c]", flag, width, letters[dice() % strlen(letters)]);
        strftime(text, sizeof text, format, gmtime(&moment));
        printf("%s %s%c", format, text, round % 6 == 5 ? '\n' : ' ');
    }
    for (int day = 0; day < 28 * 8; day++) {
        struct tm date = {.tm_year = 100 + day / 8, .tm_mday = day % 8 - 3};
        timegm(&date);
        strftime(text, sizeof text, "%G-%V-%u %U %W", &date);
        printf("%s%c", text, day % 8 == 7 ? '\n' : ' ');
    }
    /* Fields are shown as they are, even if no such day exists. */
    struct tm odd = {.tm_year = 131, .tm_mon = 1, .tm_mday = 31, .tm_wday = 2, .tm_sec = 60};
    strftime(text, sizeof text, "%a %F %T %j %012F %q %", &odd);
    printf("%s %s", text, asctime(&odd));
    strftime(text, sizeof text, "%d %H:%M %z", &(struct tm){.tm_hour = 9, .tm_gmtoff = -19800});
    puts(text);
    odd.tm_year = 8150;
    SHOW_INT(strftime(text, 4, "%C", &odd));
    SHOW("%s %p", text, asctime_r(&odd, (char[26]){0}));
    REQUIRE(formats_as("%+6Y %+11F %+4Y", 2031, "+02031 +2031-01-01 2031"));
    REQUIRE(formats_as("%F %06Y", 12345, "+12345-01-01 012345"));
}

static void parsing(void) {
    static const char *cases[][2] = {
        {"2031-07-04 13:05:09 rest", "%F %T"}, {"friday JUL 4 31", "%A %b %e %y"},
        {"7/4/69", "%D"}, {"12:30 am", "%I:%M %p"}, {"PM 1", "%p %I"}, {"2024 060", "%Y %j"},
        {"2031 26 Fri", "%Y %U %a"}, {"2031 01 1", "%Y %W %u"}, {"19 84", "%C %y"},
        {"20310704", "%Y%m%d"}, {"415", "%m%d"}, {"+05:30", "%z"}, {"-0800", "%z"}, {"Z", "%z"},
        {"1940936709", "%s"}, {"Fri Jul  4 13:05:09 2031", "%c"}, {"13", "%m"}, {"24", "%H"},
        {"", "%d"}, {"5%", "%d%%"}, {"5x", "%dy"}, {" 5 \t6", "%d%n%Om"}, {"Mayo", "%B"},
    };
    EACH(index, cases) {
        struct tm date = {.tm_year = 99, .tm_mday = 1};
        char *end = strptime(cases[index][0], cases[index][1], &date);
        printf("%s [%s] ", cases[index][1], end ? end : "fails");
        end ? show_fields(&date) : (void)puts("");
    }
}

static void extremes(void) {
    static const time_t moments[] = {-1, -62167219201, 1L << 40, 1L << 55, -(1L << 55), LONG_MAX};
    EACH(index, moments) {
        struct tm date;
        SHOW_FAILURE(!gmtime_r(&moments[index], &date));
        if (!errno) show_fields(&date), SHOW_INT(timegm(&date));
    }
    struct tm too_late = {.tm_year = INT_MAX, .tm_mon = 12, .tm_mday = 1};
    SHOW_FAILURE(timegm(&too_late));
    SHOW("%.0f", difftime(LONG_MAX, LONG_MIN));

    struct timeval early = {1, 900000}, late = {3, 200000}, result;
    timersub(&late, &early, &result);
    SHOW("%ld %ld %d", result.tv_sec, result.tv_usec, timercmp(&early, &late, <));
    timeradd(&late, &early, &result);
    SHOW("%ld %ld", result.tv_sec, result.tv_usec);

    struct timespec deadline, now;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += 2000000;
    deadline.tv_sec += deadline.tv_nsec / 1000000000, deadline.tv_nsec %= 1000000000;
    SHOW_INT(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL));
    clock_gettime(CLOCK_MONOTONIC, &now);
    SHOW_INT((now.tv_sec - deadline.tv_sec) * 1000000000 + now.tv_nsec >= deadline.tv_nsec);
    SHOW_INT(clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, -1}, NULL));
    SHOW_FAILURE(clock_getres(12345, &now));
}

void dates(void) {
    setenv("TZ", "UTC0", 1), tzset();
    SHOW("%s %ld %d %s", tzname[0], timezone, daylight, ctime_r(&(time_t){86400}, (char[26]){0}));
    converting(), formatting(), parsing(), extremes();
}
