// What a file stream reads and writes through: a FILE.

#include <bits/basic_file.h>
#include <cstdio>
#include <sys/stat.h>

// For fopen, or null if the flags make no sense together.
static const char *mode_text(std::ios_base::openmode mode) {
    using std::ios_base;
    bool reads = mode & ios_base::in, writes = mode & ios_base::out;
    bool truncates = mode & ios_base::trunc;
    if (mode & ios_base::app) return truncates ? nullptr : reads ? "a+" : "a";
    if (!writes) return reads && !truncates ? "r" : nullptr;
#if _GLIBCXX_RELEASE >= 12
    if (mode & ios_base::__noreplace) return !reads ? "wx" : truncates ? "w+x" : nullptr;
#endif
    return !reads ? "w" : truncates ? "w+" : "r+";
}

namespace std {

using File = __basic_file<char>;

File::__basic_file(__c_lock *) noexcept : _M_cfile(), _M_cfile_created() {}
File::~__basic_file() { close(); }
bool File::is_open() const noexcept { return _M_cfile; }

File *File::open(const char *path, ios_base::openmode mode, int) {
    if (is_open() || !mode_text(mode)) return nullptr;
    _M_cfile = fopen(path, mode_text(mode));
    return is_open() ? this : nullptr;
}

File *File::close() {
    bool has_closed = is_open() && fclose(_M_cfile) == 0;
    _M_cfile = nullptr;
    return has_closed ? this : nullptr;
}

streamsize File::xsgetn(char *bytes, streamsize count) {
    // The stream has its own end-of-file state, and the file may have grown since it was cleared.
    clearerr(_M_cfile);
    return fread(bytes, 1, count, _M_cfile);
}

streamsize File::xsputn(const char *bytes, streamsize count) {
    return fwrite(bytes, 1, count, _M_cfile);
}

streamsize File::xsputn_2(const char *first, streamsize count, const char *rest, streamsize more) {
    streamsize written = xsputn(first, count);
    return written < count ? written : written + xsputn(rest, more);
}

streamoff File::seekoff(streamoff offset, ios_base::seekdir origin) noexcept {
    int whence = origin == ios_base::beg ? SEEK_SET : origin == ios_base::cur ? SEEK_CUR : SEEK_END;
    return fseek(_M_cfile, offset, whence) == 0 ? ftell(_M_cfile) : -1;
}

streamsize File::showmanyc() {
    struct stat status;
    if (fstat(fileno(_M_cfile), &status) != 0) return 0;
    return max<streamsize>(status.st_size - ftell(_M_cfile), 0);
}

} // namespace std
