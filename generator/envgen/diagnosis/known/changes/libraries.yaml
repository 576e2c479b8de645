# What the releases of C++ libraries removed. ../../causes.py explains the format.

protobuf-python-too-new:
  messages: ["Descriptors {_:cannot|cannot not|should not} be created directly"]
  cause: A _pb2.py file is from a protoc before 3.19, and Python's protobuf 4.21 and later refuse it.
  fix: Generate it again, or pin `protobuf<3.21` in `packages.pip`.
  remedy: {packages: {pip: [protobuf<3.21]}}
protobuf-python-too-old:
  kind: too-old
  removed:
    members: {google\.protobuf\.internal: builder, google\.protobuf: runtime_version}
  messages: ["Detected {_:incompatible|mismatched} Protobuf {name:Gencode}/Runtime"]
  cause: A _pb2.py file is from a newer protoc than the installed Python package protobuf.
  fix: Take a newer protobuf in `packages.pip`, or generate the file with this environment's protoc.
protobuf-headers-too-old:
  kind: too-old
  removed: {headers: google/protobuf/runtime_version\.h}
  cause: A .pb.h file is from protoc 26 or later, and the protobuf headers are older, or absent.
  fix: Generate it during the build with the environment's protoc, or choose a newer `protobuf`.
protobuf318-bytes-limit:
  since: {protobuf: "3.18"}
  messages:
    - no matching function for call to 'google::protobuf::io::CodedInputStream::SetTotalBytesLimit(
  cause: protobuf 3.18 removed the second argument of SetTotalBytesLimit.
  fix: Pass only the limit.
protobuf22-stubs:
  since: {protobuf: "4.22"}
  removed:
    headers: google/protobuf/stubs/(?:logging|strutil|status|stringpiece|once|hash|macros)\.h
    names: GOOGLE_(?:LOG|D?CHECK(?:_\w\w)?|DISALLOW_EVIL_CONSTRUCTORS)
  cause: protobuf 22 replaced {name} with Abseil's.
  fix: Use Abseil's, such as ABSL_CHECK and absl::Status.
protobuf30-string-view:
  since: {protobuf: "6.30"}
  rank: general
  messages:
    - "error: …string_view…{_:\\n[^\\n]*(?:GetTypeName|[>.]full_name|[dD]escriptor\\w*(?:\\(\\))?->name)}()"
  cause: From protobuf 30, descriptors and GetTypeName return a string_view and not a std::string.
  fix: Wrap the call in std::string(...).

boost170-io-service:
  since: {boost: "1.70"}
  messages: ["{_:has no member named|no member named} 'get_io_service'"]
  cause: Boost 1.70 removed get_io_service from Asio's objects.
  fix: Use get_executor.
boost173-placeholders:
  since: {boost: "1.73"}
  rank: general
  removed: {names: "_[1-9]"}
  with: [boost]
  cause: From Boost 1.73, fewer headers put Bind's {name} in the global namespace.
  fix: Write boost::placeholders::{name}, and include <boost/bind/bind.hpp>.
boost173-endian:
  since: {boost: "1.73"}
  removed: {headers: boost/detail/endian\.hpp}
  cause: Boost 1.73 removed <{name}>.
  fix: Use <boost/predef/other/endian.h>.
boost183-timer:
  since: {boost: "1.83"}
  messages: ["#error This header is deprecated and will be removed"]
  cause: From Boost 1.83, <boost/timer.hpp> and <boost/progress.hpp> stop the build.
  fix: Use <boost/timer/timer.hpp>, or define BOOST_TIMER_ENABLE_DEPRECATED.
boost185-filesystem:
  since: {boost: "1.85"}
  removed:
    headers: boost/filesystem/(?:convenience|string_file)\.hpp
    members:
      boost::filesystem: >-
        extension basename change_extension complete copy_option copy_directory is_regular wpath
        (?:load|save)_string_file
      boost::filesystem::path: leaf branch_path is_complete normalize remove_leaf
  cause: Boost 1.85 removed {name} from Filesystem, or hid it with the rest that was deprecated.
  fix: Use its successor, such as path::extension, stem, filename, parent_path or copy_options.
boost187-asio:
  since: {boost: "1.87"}
  removed:
    headers: boost/asio/io_service\.hpp
    members:
      boost::asio: io_service buffer_cast (?:const|mutable)_buffers_1
      boost::asio::io_context: work post dispatch reset
      boost::asio::ip::address(?:_v[46])?: from_string to_ulong
      boost::asio::ip::(?:basic_resolver<[^\n]*>|(?:tcp|udp)::resolver): query iterator
  cause: Boost 1.87 removed {name} from Asio.
  fix: Use its successor, such as io_context, asio::post, make_work_guard or ip::make_address.
boost189-system:
  since: {boost: "1.89"}
  messages:
    - Could not find a package configuration file provided by 'boost_system' (requested version 1.{_:89|9\d}
  cause: Boost 1.89 removed the empty library of Boost.System, which needs only its headers.
  fix: Take `system` out of the components of find_package(Boost).

opencv4-c-api:
  since: {opencv: "4.0"}
  removed:
    headers: opencv/(?:cv|cxcore|highgui|cvaux|ml)\.h
    names: >-
      CV_(?:LOAD_IMAGE|CAP_PROP|WINDOW|IMWRITE|THRESH|RETR|CHAIN_APPROX|INTER)_\w+
      CV_(?:BGRA?|RGBA?|GRAY|HSV)2\w+ CV_AA CV_FILLED CV_FOURCC
  cause: "{name} is of OpenCV's C API, which OpenCV 4 removed or no longer includes."
  fix: Use <opencv2/...> and the namespace cv, such as cv::IMREAD_COLOR and cv::COLOR_BGR2GRAY.
openmpi4-removals:
  removed:
    names: MPI_(?:Address|Errhandler_(?:create|get|set)|Type_(?:extent|hindexed|hvector|lb|struct|ub)|[LU]B)
  messages: ["{name:MPI_\\w+} was removed in MPI-3.0"]
  cause: MPI 3.0 removed {name}, and Open MPI 4 followed.
  fix: "Use its successor, such as MPI_Get_address, or set `mpi: mpich` under `matrix`."
  remedy: {matrix: {mpi: mpich}}
openssl11-opaque:
  messages:
    - "error: {_:dereferencing pointer to|invalid use of|field .* has} incomplete type{_:(?:def)?} '{name:RSA|DSA|DH|BIO|X509\\w*|EVP_\\w+|HMAC_CTX|SSL\\w*|BIGNUM}'"
    - "error: aggregate '{name:EVP_\\w+_CTX|HMAC_CTX} {_:\\w+}' has incomplete type"
  cause: OpenSSL 1.1 made {name} opaque.
  fix: Use the functions that make it and read its fields, or take a newer release of that code.
