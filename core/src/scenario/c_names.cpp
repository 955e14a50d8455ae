#include "scenario/c_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"

namespace bitbudget {
namespace {

constexpr std::string_view keywords_and_macros =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw"
    " true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void"
    " volatile while xor xor_eq size_t ptrdiff_t wchar_t char8_t char16_t char32_t errno stdin"
    " stdout stderr linux unix NULL EOF NAN INFINITY PROGMEM AVR ";

/// Each also exists with the suffixes f and l, and many with the prefix c.
constexpr std::string_view math_functions =
    " abs acos acosh acospi arg asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil conj"
    " copysign cos cosh cospi drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax"
    " fmin fmod frexp gamma hypot ilogb imag isinf isnan j0 j1 jn ldexp lgamma llrint llround log"
    " log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nextdown nexttoward nextup "
    "pow"
    " pow10 pown powr proj real remainder remquo rint rootn round roundeven rsqrt scalb scalbln"
    " scalbn significand sin sincos sinh sinpi sqrt square tan tanh tanpi tgamma trunc y0 y1 yn ";

constexpr std::string_view library_names =
    " abort access alarm aligned_alloc alloca asctime assert at_quick_exit atexit atof atoi atol"
    " atoll bcmp bcopy bsearch bzero calloc clearerr clock close complex ctime ctype difftime div"
    " exit fclose features fenv feof ferror fflush ffs fgetc fgetpos fgets FILE fopen fork"
    " fpclassify fprintf fputc fputs fread free freopen fscanf fseek fsetpos ftell fwrite getc"
    " getchar getenv getline gets gmtime I imaginary imaxabs imaxdiv index inttypes isalnum isalpha"
    " isascii isblank iscntrl isdigit isfinite isgraph isgreater isless islower isnormal isprint"
    " ispunct isspace isunordered isupper isxdigit kill labs ldiv lerp limits link llabs lldiv"
    " locale localeconv localtime longjmp main malloc math max mblen mbstowcs mbtowc memchr memcmp"
    " memcpy memmove memset min mktime noreturn offsetof open pause perror pipe printf putc putchar"
    " puts qsort quick_exit raise rand random read realloc remove rename rewind rindex scanf select"
    " setbuf setjmp setlocale setvbuf signal signbit sleep snprintf sprintf srand sscanf stat std"
    " stdarg stdbool stddef stdint stdio stdlib strcat strchr strcmp strcoll strcpy strcspn strdup"
    " strerror strftime string strings strlen strncat strncmp strncpy strpbrk strrchr strspn strstr"
    " strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm sync system time tmpfile"
    " tmpnam toascii tolower toupper ungetc va_arg va_copy va_end va_list va_start vfprintf vprintf"
    " vsnprintf vsprintf wait wchar wcstombs wctomb wctype write ";

bool listed(std::string_view list, std::string_view name) {
  return list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

bool is_math_function(std::string_view name) {
  const auto with_any_suffix = [](std::string_view word) {
    return listed(math_functions, word) ||
           ((word.ends_with('f') || word.ends_with('l')) &&
            listed(math_functions, word.substr(0, word.size() - 1)));
  };
  return with_any_suffix(name) || (name.starts_with('c') && with_any_suffix(name.substr(1)));
}

bool belongs_to_stdint(std::string_view name) {
  if (name.starts_with('u') || name.starts_with('U')) name.remove_prefix(1);
  return (name.starts_with("int") && name.ends_with("_t")) ||
         (name.starts_with("INT") &&
          (name.ends_with("_MAX") || name.ends_with("_MIN") || name.ends_with("_C")));
}

/// The runs of letters and digits, joined by underscores.
std::string underscored(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_name_character(c) && c != '_') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace

bool is_argument_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_name_character) && !is_digit(name[0]) &&
         name[0] != '_' && name.find("__") == std::string_view::npos &&
         !listed(keywords_and_macros, name) && !belongs_to_stdint(name);
}

bool is_function_name(std::string_view name) {
  return is_argument_name(name) && !is_math_function(name) && !listed(library_names, name);
}

std::string argument_name_from(std::string_view text) {
  std::string name = underscored(text);
  return is_argument_name(name) ? name : underscored("value " + name);
}

std::string function_name_from(std::string_view text) {
  std::string name = underscored(text);
  if (name.empty()) return "approx";
  if (is_digit(name[0])) return "approx_" + name;
  return is_function_name(name) ? name : name + "_approx";
}

}  // namespace bitbudget
