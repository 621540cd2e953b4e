/* Locales, multibyte text and wide characters. */

#include <iconv.h>
#include <inttypes.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <time.h>
#include <uchar.h>
#include <wchar.h>
#include <wctype.h>

#include "standard.h"

static void dump(const void *start, size_t count) {
    for (const unsigned char *byte = start; count--; byte++) printf("%02x", *byte);
    putchar('\n');
}

static void classes(void) {
    static const char *names[] = {"alnum", "alpha", "blank", "cntrl", "digit", "graph",
                                  "lower", "print", "punct", "space", "upper", "xdigit"};
    for (const wchar_t *at = L"\t\n 7aF_\x7f\x85\xa0éÉßЖж\x301€\x2003\x2028漢😀"; *at; at++) {
        printf("%x ", *at);
        EACH(name, names) putchar('0' + !!iswctype(*at, wctype(names[name])));
        printf(" %x %x %d\n", towupper(*at), towctrans(*at, wctrans("tolower")), wcwidth(*at));
    }
    SHOW("%d %d %d", !wctype("none"), iswalpha(WEOF), wcswidth(L"a漢", 9));
}

static void multibyte(void) {
    static const char *texts[] = {
        "", "a", "é", "€", "😀", "\x80", "\xc0\x80", "\xed\xa0\x80", "\xe2\x82", "\xe2(",
    };
    char bytes[16];
    wchar_t units[8];
    EACH(index, texts) {
        const char *text = texts[index];
        mbstate_t state = {0};
        wchar_t unit = 0;
        printf("%d %zd %zd:", mblen(text, 4), mbstowcs(NULL, text, 0),
               mbrlen(text, 4, &(mbstate_t){0}));
        mblen(NULL, 0);
        if (index < 5) do
                printf(" %zd", mbrtowc(&unit, text, 1, &state)), printf("/%d", !!mbsinit(&state));
            while (*text && *++text);
        printf(" %x %d\n", unit, wctomb(bytes, unit));
    }
    const char *source = "añb€c";
    const wchar_t *wide_source = L"añb€c";
    mbstate_t state = {0};
    SHOW_INT(mbsrtowcs(units, &source, 3, &state));
    SHOW_INT(mbsnrtowcs(units + 3, &source, 3, 5, &state));
    puts(source);
    SHOW_INT(mbsrtowcs(units + 4, &source, 4, &state));
    SHOW("%ls %p", units, source);
    SHOW_INT(wcsrtombs(bytes, &wide_source, 6, &state));
    SHOW("%ls %zu %d %d", wide_source, wcstombs(NULL, units, 0), (int)btowc(0xc3), wctob(L'é'));
    SHOW_FAILURE(wcrtomb(bytes, 0xd800, NULL));

    char16_t halves[2];
    SHOW_INT(mbrtoc16(halves, "😀", 4, &state));
    SHOW_INT(mbrtoc16(halves + 1, "", 1, &state));
    SHOW_INT(c16rtomb(bytes, halves[0], &state));
    dump(bytes, c16rtomb(bytes, halves[1], &state)), dump(halves, sizeof halves);
    dump(bytes, c32rtomb(bytes, U'Ж', &state));
}

static void wide_strings(void) {
    wchar_t text[24], *rest, *copy = wcsdup(L"один, два");
    wcsncat(wcscat(wcscpy(text, copy), L";"), L"три!", 3);
    SHOW("%zu %ls %ls %ls", wcslen(text), wcschr(text, L'д'), wcsrchr(text, L'д'),
         wcsstr(text, L"а;"));
    SHOW("%zu %zu %ls", wcsspn(text, L"до"), wcscspn(text, L";"), wcspbrk(text, L";,"));
    SHOW("%d %d %d", wcscmp(text, copy) > 0, wcsncmp(text, copy, 9),
         wcscasecmp(L"ОДИН, ДВА", copy));
    for (wchar_t *word = wcstok(text, L",; ", &rest); word; word = wcstok(NULL, L",; ", &rest))
        printf("[%8ls|%.3ls]", word, word);
    wmemmove(wmemset(text, L'ж', 3) + 1, wcsncpy(text + 8, L"ab", 4), 4);
    SHOW("%ls %ls %d", text, wmemchr(text, L'b', 4), wmemcmp(text, L"жb", 2) < 0);
    SHOW_INT(wcstol(L"\x2003-0x1fж", &rest, 0));
    SHOW("%ls %g %Lg %ju", rest, wcstod(L"2.5e1", NULL), wcstold(L"1e4000", NULL),
         wcstoumax(L"z", NULL, 36));
    SHOW_INT(wcsftime(text, COUNT(text), L"%B — %d", &(struct tm){.tm_mday = 9}));
    SHOW("%ls %lc", text, L'€');
    free(copy);
}

static void wide_formats(void) {
    wchar_t text[40], word[8];
    char bytes[12];
    int count, number;
    SHOW_INT(swprintf(text, COUNT(text), L"ж%4ls|%-4.2s|%lc%c%n %.2f", L"да", "нет", L'€', 'x',
                      &count, 0.5));
    SHOW("%ls %d", text, count);
    SHOW_INT(swprintf(text, 3, L"%d", 123));
    SHOW_INT(swscanf(L"ж 42 дом-кот", L"ж%d %l[а-я]-%2s%n", &number, word, bytes, &count));
    SHOW("%d %ls %s %d", number, word, bytes, count);
    SHOW_INT(sscanf("ёж x", "%ls %lc", word, text));
    SHOW("%ls %lc", word, *text);

    FILE *file = tmpfile();
    SHOW_INT(fwide(file, 0));
    SHOW_INT(fwprintf(file, L"%d€ ёж\n", 12));
    fputwc(L'😀', file), fputws(L"конец", file), rewind(file);
    SHOW_INT(fwide(file, -1) > 0 && fwide(stdout, 0) < 0);
    SHOW_INT(fwscanf(file, L"%d", &number));
    SHOW_INT(ungetwc(fgetwc(file), file));
    while (fgetws(text, 6, file)) printf("[%ls]", text);
    SHOW_INT(getwc(file) == WEOF && feof(file));
    fclose(file);
}

static void recode(const char *to, const char *from, char *text, size_t length, size_t room) {
    char bytes[32], *end = bytes;
    iconv_t conversion = iconv_open(to, from);
    errno = 0;
    printf("%zd ", iconv(conversion, &text, &length, &end, &room));
    printf("%d %zu %d ", errno, length, iconv_close(conversion));
    dump(bytes, end - bytes);
}

void wide(void) {
    SHOW("%s %zu %d %x", nl_langinfo(CODESET), MB_CUR_MAX, iswalpha(L'é'), towupper(L'é'));
    SHOW_FAILURE(snprintf(NULL, 0, "%ls", L"é"));
    REQUIRE(wctob(btowc(0xe9)) == 0xe9);
    SHOW("%p %p", setlocale(LC_ALL, "tlh_QO"), setlocale(99, "C"));
    puts(setlocale(LC_CTYPE, "C.UTF-8"));
    SHOW("%s %s %d", setlocale(LC_TIME, NULL), nl_langinfo(CODESET),
         MB_CUR_MAX > 1 && MB_CUR_MAX <= MB_LEN_MAX);
    SHOW("%s %s %s %s", nl_langinfo(RADIXCHAR), nl_langinfo(T_FMT), nl_langinfo(DAY_2),
         nl_langinfo(MON_12));
    classes(), multibyte(), wide_strings(), wide_formats();
    setlocale(LC_ALL, "C");

    recode("UTF-16BE", "utf-8", "a€😀", 8, 32), recode("UTF-32LE", "UTF-8", "a€😀", 8, 9);
    recode("UTF-8", "ISO-8859-1", "\xe9t\xe9", 3, 32), recode("ASCII", "UTF-8", "té", 3, 32);
    recode("UTF-8", "UTF-16LE", "a\0\x3d\xd8\0\xde\x3d\xd8", 8, 32);
    recode("LATIN1", "UTF-8", "é\xe2\x82", 4, 32), recode("UTF-8", "UTF-8", "a\xff", 2, 32);
    SHOW_FAILURE(iconv_open("UTF-8", "Klingon"));
}
