#include <complex>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <cuchar>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>

using namespace std;

// A program's own may print, so cout must not come through here.
static int allocations;
void *operator new(size_t size) { return allocations++, malloc(size); }

// Streams work before main, and after it.
static struct Greeter {
    Greeter() { cout << 1.5 << " before main " << allocations << endl; }
    ~Greeter() { cout << "after main\n"; }
} greeter;

struct Point {
    int x, y;
};

static ostream &operator<<(ostream &out, Point point) {
    return out << '(' << point.x << ", " << point.y << ')';
}

struct Thousands : numpunct<char> {
    string do_grouping() const override { return "\3"; }
};

static void printing() {
    cout << Point{1, -2} << ' ' << 1.0 / 3 << ' ' << 1e20f << ' ' << 2.5L << ' ' << ~0ull << ' ';
    printf("in step ");
    cout << true << boolalpha << false << ' ' << complex<double>(1, 2) << quoted("a\"b") << endl;
    time_t moment = 1e9;
    cout << put_time(gmtime(&moment), "%F %T %a") << toupper('a', locale()) << endl;
    ios plain(nullptr);
    plain.copyfmt(cout);
    for (auto style : {defaultfloat, fixed, scientific, hexfloat})
        for (auto more : {left, internal, showpos, showpoint, uppercase}) {
            cout << style << more << setprecision(3) << setfill('*') << setw(12) << -1234.5 << 2.0;
            cout << hex << showbase << setw(6) << 255 << setw(4) << "ab"s << '\n';
            cout.copyfmt(plain);
        }
    stringstream grouped;
    grouped.imbue(locale(locale(""), new Thousands));
    grouped << 1234567 << " 12,34";
    grouped.iword(20) = 7;
    stringstream moved = std::move(grouped);
    int good, bad;
    cout << moved.str() << bool(moved >> good) << good << bool(moved >> bad) << moved.iword(20);
    cout << endl;
}

// Every way to read, on every text, twice over.
static void reading() {
    auto texts = {"", " \n", "abc", "abc\n", "abcd e\n\nf", "-12 1.5e3x", "1e999", "\xff\n"};
    for (const char *text : texts) {
        for (int way = 0; way < 10; way++) {
            istringstream in(text);
            for (int round = 0; round < 2; round++) {
                string word = "?";
                char small[4] = "?";
                double number = 7;
                switch (way) {
                case 0: in >> word; break;
                case 1: in >> setw(2) >> word; break;
                case 2: in >> setw(sizeof small) >> small; break;
                case 3: in >> number; break;
                case 4: getline(in, word); break;
                case 5: in.getline(small, sizeof small); break;
                case 6: in.get(small, sizeof small); break;
                case 7: in.ignore(2); break;
                case 8: in.ignore(numeric_limits<streamsize>::max(), '\n'); break;
                default: in >> ws;
                }
                for (unsigned char byte : word + small) cout << int(byte) << '.';
                cout << number << ',' << in.gcount() << ',' << in.rdstate() << ' ';
            }
            cout << '\n';
        }
    }
}

static void files() {
    ofstream("scores.txt") << "ann 31\n" << string(5000, ' ') << "bo 7\n";
    ofstream("scores.txt", ios::app) << "cy 2";
    fstream both("scores.txt");
    both.seekp(4) << 4;
    both.seekg(0);
    string name;
    for (int score; both >> name >> score;) cout << name << '=' << score << ' ';
    ifstream in("scores.txt", ios::ate | ios::binary);
    cout << in.tellg() << ' ' << in.seekg(-4, ios::end).rdbuf() << ' ';
    in.seekg(0);
    copy(istream_iterator<string>(in), {}, ostream_iterator<string>(cout, "|"));
    ofstream("scores.txt", ios::app) << " later";
    in.clear();
    if (in >> name) cout << name << ' ';
    cout << !ifstream("absent") << !fstream("scores.txt", ios::trunc) << endl;
}

void streams() { printing(), reading(), files(); }

void ask() {
    string name;
    cout << "who? ";
    getline(cin, name);
    int sum = 0;
    for (int number; cin >> number;) sum += number;
    cerr << name << " has " << sum << endl;
}
