// Writes 110,000 bytes through a file stream, reads them back, and prints 7.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>

int main()
{
    std::ofstream out("data");
    for (int i = 0; i < 1000; i++)
        out << std::setw(9) << i << '\n';
    out << std::string(100000, 'x');
    out.close();
    std::ifstream in("data");
    size_t count = 0;
    for (char letter; in.get(letter);)
        count++;
    std::cout << count << '\n';
}
