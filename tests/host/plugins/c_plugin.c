#include <tine/tine.h>

static int set_to_one(void* flag) {
  *(int*)flag = 1;
  return 0;
}

/* Leaves the default pool's threads running, and has tine keep a message for the calling thread. */
int use_tine(void) {
  int ran = 0;
  tine_future* future = NULL;
  tine_submit(NULL, set_to_one, &ran, &future);
  tine_future_wait(future);
  tine_future_destroy(future);
  return ran && tine_future_wait(NULL) == TINE_INVALID_ARGUMENT;
}
