#include "core/vocabulary/address.h"

#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class AddressTest : public QObject {
  Q_OBJECT

  static std::string partsOf(const std::string& text) {
    const auto address = parseAddress(text);
    if (!address) return "local";
    const Host& host = address->host;
    return host.user + "|" + host.name + "|" + std::to_string(host.port.value_or(0)) + "|" + address->path;
  }

 private slots:
  void bothFormsAreRead() {
    COMPARE_TEXT(partsOf("gpu7:/scratch/a:b"), "|gpu7|0|/scratch/a:b");
    COMPARE_TEXT(partsOf("ana@lab.org@gpu-7.lab:runs/x@2"), "ana@lab.org|gpu-7.lab|0|runs/x@2");
    COMPARE_TEXT(partsOf("gpu7:"), "|gpu7|0|.");
    COMPARE_TEXT(partsOf("gpu7:~/x"), "|gpu7|0|./x");
    COMPARE_TEXT(partsOf("[fe80::1%eth0]:/x"), "|fe80::1%eth0|0|/x");
    COMPARE_TEXT(partsOf("ssh://ana@gpu7:2222/a b%20"), "ana|gpu7|2222|/a b%20");
    COMPARE_TEXT(partsOf("ssh://[::1]:22/~/x"), "|::1|22|./x");
    COMPARE_TEXT(partsOf("ssh://gpu7"), "|gpu7|0|.");
  }

  void otherTextIsALocalPath() {
    for (const char* text : {"", "run", "./a:b", "/a:b", "a/b:c", ":x", "a b:c", "-oProxyCommand=x:y", "a;b:c", "@a:b",
                             "[a:b", "s3://b/k"})
      COMPARE_TEXT(partsOf(text), "local");
  }

  void aWrongUrlIsAnError() {
    for (const char* text :
         {"ssh://", "ssh://-x/y", "ssh://a:0/y", "ssh://a:65536/y", "ssh://a:x/y", "ssh://`x`@a/y", "ssh://a%h/y"})
      VERIFY_ERROR(parseAddress(text), "is not a host");
  }

  void anAddressReadsBackAsItWasWritten() {
    for (const char* label : {"gpu7", "ana@gpu7:2222", "[::1]", "[::1]:22"}) {
      const Host host = parseHost(label);
      COMPARE_TEXT(host.label(), label);
      const Address address = parseAddress(host.addressOf("/a:b/@c")).value();
      QVERIFY(address.host == host && address.path == "/a:b/@c" && address.isUnmistakable);
    }
  }
};

TDSCOPE_TEST(AddressTest);

}  // namespace tdscope::test

#include "address_test.moc"
