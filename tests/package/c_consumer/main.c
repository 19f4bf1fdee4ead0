/* A C program outside tine's build. Its failure travels through the library as an exception. */

#include <tine/tine.h>

static int fail(void* unused) {
  (void)unused;
  return 7;
}

int main(void) {
  tine_future* future = NULL;
  tine_submit(NULL, fail, NULL, &future);
  const int result = tine_future_wait(future);
  tine_future_destroy(future);
  return result == 7 ? 0 : 1;
}
