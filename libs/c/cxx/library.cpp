// What libstdc++'s headers declare and leave to its library, but for the tree in tree.cpp.

#if __has_include(<bits/c++config.h>)

#include <cassert>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <exception>
#include <list>
#include <memory>
#include <random>
#include <unordered_set>

extern "C" [[noreturn]] void __pome_crash(const char *reason);

[[noreturn]] static void uncaught(const char *exception, const char *what = "") {
    char reason[256];
    snprintf(reason, sizeof reason, "std::%s%s%s", exception, *what ? ": " : "", what);
    __pome_crash(reason);
}

static std::chrono::nanoseconds read_clock(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

namespace std {

// Where the library would throw, the program ends with a backtrace.
void __throw_bad_alloc() { uncaught("bad_alloc"); }
void __throw_bad_array_new_length() { uncaught("bad_array_new_length"); }
void __throw_bad_cast() { uncaught("bad_cast"); }
void __throw_bad_function_call() { uncaught("bad_function_call"); }
void __throw_domain_error(const char *what) { uncaught("domain_error", what); }
void __throw_invalid_argument(const char *what) { uncaught("invalid_argument", what); }
void __throw_length_error(const char *what) { uncaught("length_error", what); }
void __throw_logic_error(const char *what) { uncaught("logic_error", what); }
void __throw_out_of_range(const char *what) { uncaught("out_of_range", what); }
void __throw_overflow_error(const char *what) { uncaught("overflow_error", what); }
void __throw_range_error(const char *what) { uncaught("range_error", what); }
void __throw_runtime_error(const char *what) { uncaught("runtime_error", what); }
void __throw_system_error(int number) { uncaught("system_error", strerror(number)); }
void __throw_underflow_error(const char *what) { uncaught("underflow_error", what); }

void __throw_out_of_range_fmt(const char *format, ...) {
    char what[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    __throw_out_of_range(what);
}

void __glibcxx_assert_fail(const char *file, int line, const char *function,
                           const char *test) noexcept {
    __pome_assert_failed(test ? test : "a precondition", file ? file : "libstdc++", line,
                         function ? function : "a template");
}

exception::~exception() {}
const char *exception::what() const noexcept { return "std::exception"; }
bool uncaught_exception() noexcept { return false; }
int uncaught_exceptions() noexcept { return 0; }

// With -fno-rtti, make_shared asks by address alone, and never comes to this.
bool _Sp_make_shared_tag::_S_eq(const type_info &) noexcept { return false; }

chrono::system_clock::time_point chrono::system_clock::now() noexcept {
    return time_point(read_clock(CLOCK_REALTIME));
}

chrono::steady_clock::time_point chrono::steady_clock::now() noexcept {
    return time_point(read_clock(CLOCK_MONOTONIC));
}

// It hashes the time: enough to vary a game, and no secret.
void random_device::_M_init(const string &) {}
void random_device::_M_fini() {}
double random_device::_M_getentropy() const noexcept { return 0; }

random_device::result_type random_device::_M_getval() {
    static size_t state;
    auto now = read_clock(CLOCK_REALTIME);
    state = _Hash_bytes(&now, sizeof now, state);
    return state >> 32;
}

// FNV-1a.
size_t _Hash_bytes(const void *start, size_t length, size_t seed) {
    size_t hash = 0xcbf29ce484222325 ^ seed;
    for (size_t index = 0; index < length; index++)
        hash = (hash ^ static_cast<const unsigned char *>(start)[index]) * 0x100000001b3;
    return hash;
}

namespace __detail {

// The number of buckets is a prime, since integers and pointers hash to themselves.
size_t _Prime_rehash_policy::_M_next_bkt(size_t least) const {
    auto is_prime = [](size_t odd) {
        for (size_t divisor = 3; divisor <= odd / divisor; divisor += 2)
            if (odd % divisor == 0) return false;
        return true;
    };
    size_t buckets = least | 1;
    while (!is_prime(buckets)) buckets += 2;
    _M_next_resize = buckets * double(_M_max_load_factor);
    return buckets;
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t elements,
                                                        size_t added) const {
    if (elements + added <= _M_next_resize) return {false, 0};
    size_t needed = _M_bkt_for_elements(elements + added);
    if (needed > buckets) return {true, _M_next_bkt(max(needed, 2 * buckets + 9))};
    _M_next_resize = buckets * double(_M_max_load_factor);
    return {false, 0};
}

// A list is a ring, of which one node is its head.
static void join(_List_node_base *first, _List_node_base *second) {
    first->_M_next = second;
    second->_M_prev = first;
}

void _List_node_base::_M_hook(_List_node_base *next) noexcept {
    join(next->_M_prev, this);
    join(this, next);
}

void _List_node_base::_M_unhook() noexcept { join(_M_prev, _M_next); }

// Moves the nodes from `first` up to `end` to just before this one.
void _List_node_base::_M_transfer(_List_node_base *first, _List_node_base *end) noexcept {
    if (this == end || first == end) return;
    _List_node_base *last = end->_M_prev;
    join(first->_M_prev, end);
    join(_M_prev, first);
    join(last, this);
}

void _List_node_base::_M_reverse() noexcept {
    _List_node_base *node = this;
    do {
        std::swap(node->_M_next, node->_M_prev);
        node = node->_M_prev;
    } while (node != this);
}

void _List_node_base::swap(_List_node_base &one, _List_node_base &other) noexcept {
    _List_node_base spare;
    join(&spare, &spare);
    spare._M_transfer(one._M_next, &one);
    one._M_transfer(other._M_next, &other);
    other._M_transfer(spare._M_next, &spare);
}

} // namespace __detail
} // namespace std

#endif
