#pragma once

namespace bench {

void add_channel_rows();
void add_future_rows();
void add_suspension_rows();

}  // namespace bench
