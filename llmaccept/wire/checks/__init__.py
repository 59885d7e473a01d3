"""The checks that hold for every API. Each adds findings, and neither raises nor changes what it is given."""
