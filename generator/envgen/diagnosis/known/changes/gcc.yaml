# What gcc's releases broke, after its "Porting to" pages. ../../causes.py explains the format.

gcc7-functional:
  since: {gcc: "7"}
  rank: general
  removed: {members: {std: function bind placeholders}}
  cause: std::{name} is not declared.
  alternatives:
    - the file lacks <functional>, which other headers included before gcc 7
    - &before-cxx11
      clause: the C++ standard in use is older than C++11
      ruled_out_by:
        - &include-note "is defined in header '<"
        - "-std={_:(?:c|gnu)\\+\\+(?:0x|1[147yz]|2\\w)\\b(?![^\\n]*-std=)}"
        # A gcc that numbers the lines that it quotes has a note for a name of a later standard.
        - "{_:(?:is not a member of|does not name a)[^\\n]*\\n *\\d+} | "
  fix: Add `#include <functional>` to that file. If it is there, raise `std` to at least 11.
gcc7-null-character:
  since: {gcc: "7"}
  messages: ["error: ISO C++ forbids comparison between pointer and integer"]
  cause: A pointer is compared with an integer. Before gcc 7, a null character passed for null.
  fix: Compare the character that it points to, or compare the pointer with nullptr.
gcc7-null-constant:
  since: {gcc: "7"}
  messages:
    - "error: invalid conversion from 'char' to '{_:(?:const )?(?:char|void)}*'{_:[^\\n]*\\n[^\\n]*}{name:'\\\\0'}"
    - "error: cannot convert 'bool' to '{_:[^\\n]*}*'{_:[^\\n]*\\n[^\\n]*\\b}{name:false}{_:\\b}"
  cause: The code uses {name} as a null pointer, which gcc refuses from 7 at the latest.
  fix: Write nullptr.
gcc7-own-abs:
  messages: ["error: '{_:\\w+} abs({_:(?:float|double|long double)})' conflicts with a previous declaration"]
  cause: The project defines an overload of abs, and from gcc 7 <cstdlib> and <cmath> each have all.
  fix: Delete it, and use std::abs.
gcc7-abs:
  since: {gcc: "7"}
  messages:
    - call of overloaded 'abs({_:[^)\n]*(?:unsigned|uint|size_t)[^)\n]*})' is ambiguous
  cause: abs is given an unsigned value, which fits none of the overloads that gcc 7 declares.
  fix: Drop the call, or cast the value to a signed type.
gcc8-allocator-type:
  since: {gcc: "8"}
  messages:
    - "{container:[\\w:]+} must have the same value_type as its allocator"
  cause: >-
    A {container} has an allocator for another type. gcc 8 and later refuse that in the strict
    standards, and in all from C++20.
  fix: Give the allocator the container's value_type, which is pair<const Key, T> for a map.
container-of-const:
  messages:
    - "{_:std::allocator does not support const types|must have a non-const, non-volatile value_type}"
  cause: >-
    A container holds a const type, which the standard forbids. libstdc++ refuses it, and so do
    recent releases of libc++.
  fix: Drop the const from the element's type.
gcc9-openmp-sharing:
  since: {gcc: "9"}
  messages: ["error: '{name}' not specified in enclosing '"]
  cause: >-
    {name} is in no clause of an OpenMP region with default(none). From gcc 9, that holds for
    constants too.
  fix: List {name} in firstprivate or shared.
gcc10-common-symbols:
  since: {gcc: "10", clang: "11"}
  messages:
    - "(.bss{_:[^)\\n]*}): multiple definition of '{name:\\w+}'"
  without: ["{_:\\.(?:cpp|cc|cxx|cu)\\.o}:(.bss"]  # C++ never merged them
  cause: >-
    Several files define the variable {name}. gcc 10 and clang 11 no longer merge such definitions
    in C, since -fno-common is the default.
  fix: Declare it `extern` and define it once, or add -fcommon to CFLAGS under `env`.
gcc10-stdexcept:
  since: {gcc: "10"}
  rank: general
  removed:
    members:
      std: (?:runtime|logic|domain|length|range|overflow)_error invalid_argument out_of_range
  cause: The file uses std::{name} without <stdexcept>, which other headers included before gcc 10.
  fix: "Add `#include <stdexcept>` to that file."
gcc10-fortran-arguments:
  since: {gcc: "10"}
  messages:
    - "Error: {_:Type|Rank} mismatch {_:between actual argument|in argument}"
  cause: A Fortran call's arguments do not match the procedure's, which is an error from gfortran 10.
  fix: Fix the call, or add -fallow-argument-mismatch to FFLAGS under `env`.
  remedy: {matrix: {compiler: gcc-9}, packages: {conda: [gfortran=9]}}
gcc11-pointer-order:
  since: {gcc: "11"}
  messages: ["error: ordered comparison of pointer with integer zero"]
  cause: A pointer is compared with 0 by < or >, which is an error from gcc 11.
  fix: Compare it with nullptr, by == or !=.
gcc11-limits:
  since: {gcc: "11"}
  rank: general
  removed: {members: {std: numeric_limits}}
  cause: The file uses std::{name} without <limits>, which other headers included before gcc 11.
  fix: "Add `#include <limits>` to that file."
gcc11-thread:
  since: {gcc: "11"}
  rank: general
  removed: {members: {std::this_thread: sleep_for sleep_until}}
  cause: The file uses {name} without <thread>, which other headers included before gcc 11.
  fix: "Add `#include <thread>` to that file."
gcc11-strict-ansi:
  since: {gcc: "11"}
  rank: root
  warning: true
  explains: __int128|__float128
  messages: [__STRICT_ANSI__ seems to have been undefined]
  cause: The build undefines __STRICT_ANSI__, which the C++ library of gcc 11 and later cannot bear.
  fix: Drop -U__STRICT_ANSI__, and use -std=gnu++17 or its like.
gcc12-computed-goto:
  since: {gcc: "12"}
  messages: ["error: computed goto must be pointer type"]
  cause: A computed goto is given an integer, which is an error from gcc 12.
  fix: Cast it to void *.
gcc12-memory:
  since: {gcc: "12"}
  rank: general
  removed: {members: {std: unique_ptr shared_ptr weak_ptr make_shared}}
  cause: std::{name} is not declared.
  alternatives:
    - the file lacks <memory>, which other headers included before gcc 12
    - *before-cxx11
  fix: Add `#include <memory>` to that file. If it is there, raise `std` to at least 11.
gcc12-utility:
  since: {gcc: "12"}
  rank: general
  removed: {members: {std: exchange as_const}}
  cause: std::{name} is not declared.
  alternatives:
    - the file lacks <utility>, which other headers included before gcc 12
    - &before-its-standard
      clause: the C++ standard in use is older than the one that added it
      ruled_out_by:
        - *include-note
        - "-std={_:(?:c|gnu)\\+\\+(?:1[7z]|2\\w)\\b(?![^\\n]*-std=)}"
  fix: >-
    Add `#include <utility>` to that file. If it is there, raise `std` to at least 14, or 17 for
    as_const.
gcc12-array:
  since: {gcc: "12"}
  rank: general
  messages:
    - "error: …std::array<…' has {_:(?:initializer but )?}incomplete type"
    - "error: … has incomplete type 'std::array<"
  cause: The file uses std::array without <array>, which other headers included before gcc 12.
  fix: "Add `#include <array>` to that file."
gcc13-allocator-rebind:
  since: {gcc: "13"}
  messages: ["rebind_alloc<A::value_type> must be A"]
  cause: An allocator inherits std::allocator's rebind, and gcc 13 checks that it names itself.
  fix: Give the allocator a `rebind` member template of its own.
gcc14-algorithm:
  since: {gcc: "14"}
  rank: general
  removed:
    members:
      std: >-
        find_if (?:stable_|partial_)?sort transform reverse for_each remove_if count(?:_if)? unique
        (?:min|max)_element (?:lower|upper)_bound binary_search nth_element replace(?:_if)? rotate
        set_(?:union|intersection|difference) (?:make|push|pop)_heap generate
  messages:
    - "error: no matching function for call to '{name:find|remove}({_:std::|__gnu_cxx::}"
  cause: The file uses std::{name} without <algorithm>, which other headers included before gcc 14.
  fix: "Add `#include <algorithm>` to that file."
gcc14-newer-algorithm:
  since: {gcc: "14"}
  rank: general
  removed:
    members: {std: 'find_if_not (?:any|all|none)_of copy_(?:if|n) shuffle is_sorted minmax_element clamp'}
  cause: std::{name} is not declared.
  alternatives:
    - the file lacks <algorithm>, which other headers included before gcc 14
    - *before-its-standard
  fix: >-
    Add `#include <algorithm>` to that file. If it is there, raise `std` to at least 11, or 17 for
    clamp.
gcc14-constant-member:
  since: {gcc: "14", clang: "19"}
  messages:
    - assignment of read-only member '{name:[\w:]+<[^\n]*?>::\w+}'
    - cannot assign to non-static data member '{name}' with const-qualified type
  cause: >-
    A template assigns to its const member {name}. gcc 14 and clang 19 refuse that even where the
    function is never used, as in RapidJSON 1.1.0.
  fix: Delete that function, or take a newer version of the library that has it.
gcc14-float-functions:
  kind: too-old
  before: {gcc: "14"}
  removed:
    members:
      std: (?:sqrt|pow|exp|log|log10|fabs|floor|ceil|fmod|a?(?:sin|cos|tan)|atan2|tanh|ldexp|frexp)[fl]
  cause: gcc's C++ library has std::{name} only from 14. Those of clang and MSVC had it before.
  fix: Call it without the suffix, or without `std::`.
gcc15-empty-headers:
  since: {gcc: "15"}
  messages:
    - "error: {_:(?:#warning )?}'<{name:ciso646|cstdbool|cstdalign|ccomplex|ctgmath}> is {_:deprecated|not a standard}"
  cause: From gcc 15, the C++ library warns of <{name}>, and -Werror makes that an error.
  fix: Delete the include. To detect the C++ library, include <version>.
gcc15-template-body:
  since: {gcc: "15"}
  messages:
    - has no member named '{name}'…[-Wtemplate-body]
  cause: A template names the absent member {name}. gcc 15 checks templates that are never used.
  fix: Fix the name, or add -Wno-template-body to CXXFLAGS under `env`.
gcc10-fortran-boz:
  since: {gcc: "10"}
  messages: ["Error: BOZ literal constant"]
  cause: gfortran 10 refuses a BOZ literal where the standard allows none.
  fix: Wrap it in INT(), or add -fallow-invalid-boz to FFLAGS under `env`.
  remedy: {matrix: {compiler: gcc-9}, packages: {conda: [gfortran=9]}}
libstdcxx-name-added:
  kind: too-old
  tool: gcc
  added_in:
    "11": {headers: barrier latch semaphore}
    "12": {headers: spanstream stacktrace}
    "13": {headers: stdfloat}
    "14": {headers: generator}
    "15": {headers: flat_map flat_set}
    "16": {headers: mdspan}
  cause: The C++ library is too old to have <{name}>, which came with gcc {release}'s.
  fix: Do without that header.
libstdcxx-member-added:  # after the status tables of libstdc++'s manual
  kind: too-old
  tool: gcc
  added_in:
    "11": {members: {std: 'bit_cast to_underlying is_scoped_enum(?:_v)?'}}
    "12":
      members:
        std: >-
          (?:un)?expected move_only_function invoke_r byteswap unreachable stacktrace
          [io]?spanstream
    "13":
      members:
        std: v?format(?:_to|_string)? make_format_args (?:b?float16|float(?:32|64|128))_t
        std::ranges: iota find_last\w* contains(?:_subrange)? fold_(?:left|right)\w*
        std::(?:ranges::)?views: >-
          zip(?:_transform)? adjacent(?:_transform)? pairwise repeat enumerate join_with
          chunk(?:_by)? slide stride cartesian_product as_rvalue as_const
    "14":
      members:
        std: print(?:ln)? generator (?:in)?out_ptr from_range(?:_t)?
        std::ranges: to
    "15":
      members:
        std: flat_(?:multi)?(?:map|set)
        std::(?:__cxx11::)?(?:vector|deque|list)<[^\n]*>: (?:append|prepend|insert|assign)_range
    "16":
      members:
        std: mdspan d?extents start_lifetime_as(?:_array)?
        std::ranges: starts_with ends_with shift_(?:left|right)
  # gcc's own note says more, and cuda::std is the toolkit's library.
  without: ["is defined in header '<", is only available from C++, "cuda::std'"]
  cause: "{name} is not declared. It came with gcc {release}'s C++ library."
  alternatives:
    - the C++ library in use is too old to have it
    - the C++ standard in use is older than the one that added it
    - its header is not included
  fix: Include its header, and raise `std` to the standard that has it.
gcc9-parallel-algorithms:
  messages: ["{_:undefined reference to .|undefined symbol: }tbb::{_:(?:detail::r1|interface\\d+|internal)}"]
  cause: >-
    TBB is not linked, or is another version than its headers. gcc's <execution> uses it wherever
    those are installed.
  fix: Link with -ltbb, or TBB::tbb in CMake.
