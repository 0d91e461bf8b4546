// cuda::std is std.

namespace std {}

namespace cuda {
namespace std = ::std;
}  // namespace cuda
