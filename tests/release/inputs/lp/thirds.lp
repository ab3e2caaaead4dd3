min: x + y;
mix: 3 x + y >= 2;
