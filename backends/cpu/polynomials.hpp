// Written by tools/fit_polynomials.py. Coefficients come lowest first.
#pragma once

#include <array>

namespace ricci::core::cpu {

/// exp(r) = 1 + r + r^2 P(r), for |r| <= log(2) / 2.
template <class T>
inline constexpr auto exp_polynomial = nullptr;
template <>
inline constexpr std::array<float, 5> exp_polynomial<float>{0.49999988079071045F, 0.166665181517601F,
                                                            0.04166965186595917F, 0.00836895126849413F,
                                                            0.0013745040632784367F};
template <>
inline constexpr std::array<double, 10> exp_polynomial<double>{
    0.5000000000000013,    0.1666666666666649,     0.04166666666651219,   0.008333333333445587,
    0.0013888888947630991, 0.00019841269610495547, 2.480148945087971e-05, 2.7557494819678554e-06,
    2.763142168600706e-07, 2.5028729317919366e-08};

/// log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2), for |s| <= 3 - sqrt(8).
template <class T>
inline constexpr auto log_polynomial = nullptr;
template <>
inline constexpr std::array<float, 3> log_polynomial<float>{0.6666677594184875F, 0.3997758626937866F,
                                                            0.29870694875717163F};
template <>
inline constexpr std::array<double, 7> log_polynomial<double>{
    0.6666666666666736, 0.3999999999940539,  0.28571428744097693, 0.22222198421269884,
    0.1818357136433957, 0.15313886675602248, 0.14797464964876322};

/// sin(r) = r + r^3 P(r^2), for |r| <= pi / 4 and a little more.
template <class T>
inline constexpr auto sin_polynomial = nullptr;
template <>
inline constexpr std::array<float, 4> sin_polynomial<float>{-0.1666666716337204F, 0.008333371952176094F,
                                                            -0.00019849867385346442F, 2.799660023811157e-06F};
template <>
inline constexpr std::array<double, 6> sin_polynomial<double>{-0.16666666666666627,    0.008333333333321253,
                                                              -0.00019841269828922332, 2.75573133924597e-06,
                                                              -2.5050711840834235e-08, 1.58941294277759e-10};

/// cos(r) = 1 - r^2 / 2 + r^4 P(r^2), likewise.
template <class T>
inline constexpr auto cos_polynomial = nullptr;
template <>
inline constexpr std::array<float, 3> cos_polynomial<float>{0.04166664555668831F, -0.0013887305976822972F,
                                                            2.4431579731754027e-05F};
template <>
inline constexpr std::array<double, 6> cos_polynomial<double>{0.04166666666666659,    -0.001388888888887226,
                                                              2.480158728836404e-05,  -2.755731403793291e-07,
                                                              2.0875681319431066e-09, -1.135750295325809e-11};

/// tanh(x) = x + x^3 P(x^2), for |x| <= 1.
template <class T>
inline constexpr auto tanh_polynomial = nullptr;
template <>
inline constexpr std::array<float, 8> tanh_polynomial<float>{
    -0.333333283662796F,    0.13333182036876678F,  -0.05395178124308586F,   0.02178002893924713F,
    -0.008585861884057522F, 0.003068377496674657F, -0.0008352025179192424F, 0.00012005873577436432F};
template <>
inline constexpr std::array<double, 16> tanh_polynomial<double>{
    -0.333333333333333,      0.13333333333329161,    -0.05396825396651434,    0.021869488499242827,
    -0.008863235060817683,   0.003592124124417438,   -0.0014558117138029462,  0.0005899326176424332,
    -0.00023883564330557468, 9.623206946646369e-05,  -3.806936212493217e-05,  1.428514450261003e-05,
    -4.761663285794015e-06,  1.2730459987745552e-06, -2.3350448671875972e-07, 2.1368873699608686e-08};

/// erf(x) = x + x P(x^2), for |x| <= 7 / 8.
template <class T>
inline constexpr auto erf_polynomial = nullptr;
template <>
inline constexpr std::array<float, 7> erf_polynomial<float>{
    0.12837916612625122F,  -0.37612634897232056F,   0.1128372773528099F,   -0.02686152420938015F,
    0.005206863395869732F, -0.0008214141707867384F, 8.693077688803896e-05F};
template <>
inline constexpr std::array<double, 12> erf_polynomial<double>{
    0.1283791670955126,   -0.37612638903183887,    0.11283791670959352,    -0.026866170645726887,
    0.005223977629894127, -0.0008548327209489227,  0.00012055336995525718, -1.4925665723568035e-05,
    1.64606749166284e-06, -1.6326534674930923e-07, 1.4317664506416106e-08, -9.10907592270635e-10};

/// erf(1 + t) = 1 - exp(P(t)) / 8, from t = -1 / 8 until that rounds to 1.
template <class T>
inline constexpr auto erf_tail_polynomial = nullptr;
template <>
inline constexpr std::array<float, 8> erf_tail_polynomial<float>{
    0.22983603179454803F,  -2.638967514038086F,     -0.8431074023246765F,    -0.041561100631952286F,
    0.010040129534900188F, -0.0020043798722326756F, 0.00028536844183690846F, -2.084483639919199e-05F};
template <>
inline constexpr std::array<double, 18> erf_tail_polynomial<double>{
    0.22983603174658782,     -2.6389675142347913,     -0.8431072563585869,     -0.04156109804630652,
    0.010033825445243939,    -0.001977903083181924,   0.00023732454996381211,  2.627298611820091e-05,
    -2.7152569706297922e-05, 9.605802943787098e-06,   -2.0649727536691318e-06, 1.5504058247110388e-07,
    8.48707142790119e-08,    -4.3778673354600135e-08, 1.1317554586599634e-08,  -1.8169424680205737e-09,
    1.717705786692438e-10,   -7.338603201333454e-12};

}  // namespace ricci::core::cpu
