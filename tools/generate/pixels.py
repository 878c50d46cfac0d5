"""A canvas for pixel art. Colours are written as "#rrggbb" or "#rrggbbaa"; X is right and Y is down."""

from files import png, write

INK = "#2a1b35"
BAYER = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]


def dither(ramp, share, x, y, softness=1):
    """The colour at a share of the way along a ramp. `softness` is how much of each band is mixed with the next."""
    place = share * (len(ramp) - 1) + ((BAYER[y % 4][x % 4] + 0.5) / 16 - 0.5) * softness
    return ramp[min(max(round(place), 0), len(ramp) - 1)]


class Picture:
    """Each drawing method returns the picture. With `wraps`, what leaves one side comes in at the other."""

    def __init__(self, width, height, wraps=False):
        self.width, self.height, self.wraps, self.dots = width, height, wraps, {}

    def dot(self, x, y, color):
        """`color` may be a function of x and y; None draws nothing."""
        x, y = round(x) % self.width if self.wraps else round(x), round(y)
        color = color(x, y) if callable(color) else color
        if color and 0 <= x < self.width and 0 <= y < self.height:
            self.dots[x, y] = color
        return self

    def box(self, left, top, width, height, color):
        for y in range(round(top), round(top + height)):
            for x in range(round(left), round(left + width)):
                self.dot(x, y, color)
        return self

    def fill(self, color):
        return self.box(0, 0, self.width, self.height, color)

    def oval(self, middle_x, middle_y, across, down, color):
        for y in range(int(middle_y - down) - 1, int(middle_y + down) + 2):
            for x in range(int(middle_x - across) - 1, int(middle_x + across) + 2):
                if ((x + 0.5 - middle_x) / across) ** 2 + ((y + 0.5 - middle_y) / down) ** 2 <= 1:
                    self.dot(x, y, color)
        return self

    def stamp(self, left, top, rows, colors):
        """`rows` is a text with a word for each row and a letter of `colors` for each pixel; others are left out."""
        for y, row in enumerate(rows.split()):
            for x, letter in enumerate(row):
                self.dot(left + x, top + y, colors.get(letter))
        return self

    def paste(self, other, left=0, top=0):
        for (x, y), color in other.dots.items():
            self.dot(left + x, top + y, color)
        return self

    def outline(self, color=INK):
        for x, y in list(self.dots):
            for beside in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if beside not in self.dots:
                    self.dot(*beside, color)
        return self

    def scaled(self, times):
        large = Picture(self.width * times, self.height * times)
        return large.fill(lambda x, y: self.dots.get((x // times, y // times)))

    def save(self, path):
        def pixel(x, y):
            return bytes.fromhex(self.dots.get((x, y), "#00000000")[1:].ljust(8, "f"))

        write(path, png(self.width, self.height, pixel))


def grid(frames, columns):
    """Frames of one size, row by row."""
    width, height = frames[0].width, frames[0].height
    sheet = Picture(width * columns, height * -(-len(frames) // columns))
    for index, frame in enumerate(frames):
        sheet.paste(frame, index % columns * width, index // columns * height)
    return sheet
