; C has no way to give functions such names.
declare i32 @usleep(i32)

define void @"=cmd(1),\22x"() {
  call i32 @usleep(i32 3000)
  ret void
}

define void @"</script><img src=x onerror=document.title='run'><!--"() {
  call i32 @usleep(i32 3000)
  ret void
}

define void @"a\22];evil[label=\22\5CN&lt;\5C"() {
  call i32 @usleep(i32 3000)
  ret void
}

define void @"(9) b\0Afn=evil\1B[31m\FF"() {
  call i32 @usleep(i32 3000)
  ret void
}

define i32 @main() {
  call void @"=cmd(1),\22x"()
  call void @"</script><img src=x onerror=document.title='run'><!--"()
  call void @"a\22];evil[label=\22\5CN&lt;\5C"()
  call void @"(9) b\0Afn=evil\1B[31m\FF"()
  ret i32 0
}
