"""A tracker that leaves the processor free while it works, as one on a GPU does."""

import time


class Waiter:
    def init(self, image: object, box: object) -> None:
        self.box = box

    def update(self, image: object) -> object:
        time.sleep(0.005)
        return self.box
