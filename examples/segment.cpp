// Learns words from a file that has one utterance a line, with white space between its symbols.
//
//     c++ examples/segment.cpp -Iinclude target/release/libsegue.a -o segment
//     ./segment examples/sample/phones.txt model=bigram particles=100
#include <fstream>
#include <iostream>
#include <segue.hpp>
#include <sstream>

int main(int argc, char **argv) try {
    if (argc < 2) throw std::runtime_error("usage: segment FILE [OPTION=VALUE...]");
    std::ifstream file(argv[1]);
    if (!file) throw std::runtime_error("cannot open the file");
    segue::Config config;
    for (int i = 2; i < argc; i++) {
        std::string option = argv[i];
        size_t equals = option.find('=');
        if (equals == std::string::npos) throw std::runtime_error("an option is NAME=VALUE");
        config.set(option.substr(0, equals), option.substr(equals + 1));
    }
    segue::Segmenter segmenter(config);
    // The published models know the size of the inventory. The default has no need to.
    if (config.wants_all_symbols_first()) {
        for (std::string name; file >> name;) segmenter.symbol(name);
        file.clear();
        if (!file.seekg(0)) throw std::runtime_error("this model reads the file twice, so it cannot be a pipe");
    }

    for (std::string line; std::getline(file, line);) {
        std::istringstream names(line);
        segue::Symbols symbols;
        for (std::string name; names >> name;) symbols.push_back(segmenter.symbol(name));
        const char *separator = "";
        for (const segue::Word &word : segmenter.push(symbols).words) {
            std::cout << separator;
            for (uint32_t index = word.start; index < word.end; index++) std::cout << segmenter.name(symbols[index]);
            separator = " ";
        }
        std::cout << '\n';
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
