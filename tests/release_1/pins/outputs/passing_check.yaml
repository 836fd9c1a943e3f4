junit.xml:
  /testsuites: element
  /testsuites/testsuite: element
  /testsuites/testsuite/@name: attribute
  /testsuites/testsuite/@tests: attribute
  /testsuites/testsuite/@failures: attribute
  /testsuites/testsuite/@errors: attribute
  /testsuites/testsuite/testcase: element
  /testsuites/testsuite/testcase/@classname: attribute
  /testsuites/testsuite/testcase/@name: attribute
  /testsuites/testsuite/testcase/system-out: element
summary.md: {}
