tarn_library(net PUBLIC tarn_base PRIVATE dep::ssl dep::crypto anl)
# Before a larger body the client asks "Expect: 100-continue", and waits a second for a server that ignores it.
target_compile_definitions(tarn_net PRIVATE CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_EXPECT_100_THRESHOLD=65536)
