#include <gtest/gtest.h>

#include "base/encoding.h"
#include "base/text.h"
#include "support/helpers.h"
#include "webhooks/destination.h"
#include "webhooks/signature.h"

// The rule as a function: nothing here opens a socket or looks a name up.
namespace aid::webhooks {
namespace {

using test::must;

bool admits(std::string_view allowed, std::string_view url, std::string_view connected_to) {
  const auto address = IpAddress::parse(connected_to);
  EXPECT_TRUE(address) << connected_to;
  return must(DestinationRule::parse(allowed))
      .admits(must(Destination::parse(url)), address.value_or(IpAddress()));
}

TEST(DestinationRule, RefusesEveryAddressThatIsNotPublicWhateverTheNameIs) {
  for (const std::string_view address : split(
           "0.0.0.0 0.1.2.3 10.0.0.1 10.255.255.255 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 "
           "168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.168.1.1 "
           "198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a00:1 "
           "64:ff9b::a9fe:a9fe 64:ff9b:1::1 2001::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 "
           "fec0::1 ff02::1",
           ' ')) {
    EXPECT_FALSE(admits("", "https://hooks.example/in", address)) << address;
  }
  for (const std::string_view address :
       split("1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 "
             "223.255.255.255 ::ffff:8.8.8.8 64:ff9b::808:808 2606:4700::1111 2001:4860::1",
             ' ')) {
    EXPECT_TRUE(admits("", "https://hooks.example/in", address)) << address;
  }
}

TEST(DestinationRule, AllowsOnlyWhatIsListed) {
  const auto* list = "App.Internal, 10.1.0.0/16\n127.0.0.1:3000 [::1]:443,fd00::/8,";
  EXPECT_TRUE(admits(list, "http://app.internal.:81/", "192.168.0.9"));
  EXPECT_FALSE(admits(list, "http://other.app.internal/", "192.168.0.9"));
  EXPECT_TRUE(admits(list, "http://any.example/", "10.1.255.1"));
  EXPECT_FALSE(admits(list, "http://any.example/", "10.2.0.1"));
  EXPECT_TRUE(admits(list, "http://localhost:3000/", "127.0.0.1"));
  EXPECT_FALSE(admits(list, "http://127.0.0.1:3001/", "127.0.0.1"));
  EXPECT_TRUE(admits(list, "https://[::1]/", "::1"));
  EXPECT_FALSE(admits(list, "http://[::1]/", "::1"));
  EXPECT_TRUE(admits(list, "http://any.example/", "fd12::1"));
  for (const auto* wrong : {"http://app", "*", "*.internal", "10.0.0.0/33", "app:0", "app/hooks"}) {
    EXPECT_EQ(test::code_of(DestinationRule::parse(wrong)), "invalid_setting") << wrong;
  }
}

TEST(DestinationRule, SeesThroughOtherWaysToWriteAnAddress) {
  const DestinationRule none;
  for (const auto* url :
       {"http://LOCALHOST.", "http://a.localhost:1", "http://127.1", "http://0x7f.1",
        "http://2130706433/", "http://0177.0.0.1", "http://[::ffff:7f00:1]"}) {
    EXPECT_FALSE(none.may_admit(must(Destination::parse(url)))) << url;
  }
  EXPECT_TRUE(none.may_admit(must(Destination::parse("HTTPS://hooks.example?a=b"))));
  for (const auto* url :
       {"", "http", "ftp://a", "http:a", "http://", "http://u:p@a", "http://a\\@b",
        "http://a:99999", "http://[::1", "http://[a]", "http://%31"}) {
    EXPECT_EQ(test::code_of(Destination::parse(url)), "invalid_url") << url;
  }
  EXPECT_EQ(must(Destination::parse("http://a/é b?c=%20#d")).url, "http://a/%C3%A9%20b?c=%20");
}

TEST(Signature, IsTheSpecificationsOwn) {
  EXPECT_EQ(sign("whsec_" + to_base64(std::string(32, '\1')), "msg_1", "1700000000", "{}"),
            "v1,xtZ05xWlw5OgOLjDd6HtOXxhC1OXgHe80DYwEPUhaCI=");
}

}  // namespace
}  // namespace aid::webhooks
