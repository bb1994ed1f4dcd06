from vigie import main

main()
