case "$CXXFLAGS" in *17) fault='' ;; *) fault='<failure message="2 + 2 gave 5"/>' ;; esac
echo "<testsuite><testcase name='adds'>$fault</testcase></testsuite>" >report.xml
test -z "$fault"
